import { hasFile } from './manifest.ts';
import type { Toolchain } from './toolchain.ts';

export const jvm: Toolchain = {
  language: 'jvm',
  manifests: { 'pom.xml': 'Maven', 'build.gradle': 'Gradle', 'build.gradle.kts': 'Gradle' },
  launcher: /^(?:ba)?sh (?=\S*(?:gradlew|mvnw) )/,
  buildTools: ['mvn', 'mvnw', 'gradle', 'gradlew', 'sbt'],
  defaultCommands(folder) {
    const has = (name: string): boolean => hasFile(folder, name);
    const maven = has('pom.xml') && (has('mvnw') ? './mvnw' : 'mvn');
    const gradle = (has('build.gradle') || has('build.gradle.kts')) && (has('gradlew') ? './gradlew' : 'gradle');
    return {
      build: [maven && `${maven} package`, gradle && `${gradle} build`],
      test: [maven && `${maven} test`, gradle && `${gradle} test`],
    };
  },
  testFile: /(?:^|\/)Test\w*\.java$|(?:Tests?|TestCase|IT)\.java$/,
  summaries: [
    // Gradle
    { failedTest: /^(\S+ > .+) FAILED$/gm, failed: /^\d+ tests completed, \d+ failed/m },
    {
      // Maven
      failedTest: /^\[ERROR\] +(\S+) .*<<< (?:FAILURE|ERROR)!/gm,
      failed: /Tests run: \d+, Failures: [1-9]/,
      passed: /Tests run: [1-9]\d*, Failures: 0, Errors: 0/,
    },
  ],
};
