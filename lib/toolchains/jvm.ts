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
  summaries: [
    // Gradle
    { totals: /^\d+ tests? completed, \d+ failed.*/gm, failedTest: /^(\S+ > .+) FAILED$/gm },
    {
      // Maven. The line of one class goes on with its time.
      totals: /Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+$/gm,
      failedTest: /^\[ERROR\] +(\S+) .*<<< (?:FAILURE|ERROR)!/gm,
    },
  ],
};
