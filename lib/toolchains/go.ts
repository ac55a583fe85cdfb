import type { Toolchain } from './toolchain.ts';

export const go: Toolchain = {
  language: 'go',
  manifests: { 'go.mod': 'Go modules' },
  tools: [
    { commands: [/^go test (?:\S+ )*-list\b/] },
    { kind: 'build', commands: ['go build', 'go vet', /^go test (?:\S+ )*-c(?: |$)/] },
    { kind: 'test', commands: ['go test', 'gotestsum'], suiteFlag: '-tags' },
    { kind: 'lint', commands: ['golangci-lint', 'staticcheck'] },
    { commands: ['gofmt', 'go fmt'] },
  ],
  buildTools: ['go'],
  defaultCommands: () => ({ build: ['go build ./...'], test: ['go test ./...'] }),
  testsCompile: true,
  summaries: [
    {
      // Without -v, Go prints only the tests that fail.
      counted: { sign: /^=== RUN /m, line: /^ *--- (PASS|FAIL|SKIP): /gm },
      failed: /^ *--- FAIL: |^FAIL(?:$|\s+\S+\s+(?:[\d.]+s|\[\w+ failed\]))/m,
      passed: /^ok\s+\S+\s+(?:[\d.]+s|\(cached\))(?! \[no tests)/m,
      failedTest: /^ *--- FAIL: (\S+)/gm,
      // With -v, the message comes before the test's line.
      assertion:
        /^ *--- FAIL: .*\n( +\S+\.go:\d+: .*(?:\n {8,}(?!--- ).*)*)|^( +\S+\.go:\d+: .*(?:\n {8}.*)*)\n--- FAIL: /m,
      noTests: /\[no tests to run\]/,
    },
  ],
};
