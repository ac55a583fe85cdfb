import type { Toolchain } from './toolchain.ts';

export const go: Toolchain = {
  language: 'go',
  manifests: { 'go.mod': 'Go modules' },
  tools: [
    { kind: 'build', commands: ['go build', 'go vet', /^go test (?:\S+ )*-c(?: |$)/] },
    { kind: 'test', commands: ['go test', 'gotestsum'], suiteFlag: '-tags', nameFlags: ['-run'], folders: 'packages' },
    { kind: 'lint', commands: ['golangci-lint', 'staticcheck'] },
    { commands: ['gofmt', 'go fmt'] },
  ],
  buildTools: ['go'],
  defaultCommands: () => ({ build: ['go build ./...'], test: ['go test ./...'] }),
  testsCompile: true,
  testFile: /(?:^|\/)[^_./][^/]*_test\.go$/,
  summaries: [
    {
      failedTest: /^\s*--- FAIL: (\S+)/gm,
      failed: /^\s*--- FAIL: |^FAIL(?:$|\s+\S+\s+(?:[\d.]+s|\[\w+ failed\]))/m,
      passed: /^ok\s+\S+\s+(?:[\d.]+s|\(cached\))(?! \[no tests)|^\s*--- PASS: /m,
      noTests: /\[no tests to run\]/,
    },
  ],
};
