import { hasFile, manifestText } from './manifest.ts';
import type { Toolchain } from './toolchain.ts';

export const ruby: Toolchain = {
  language: 'ruby',
  manifests: { Gemfile: 'Bundler' },
  launcher: /^bundle exec /,
  interpreter: /^ruby$/,
  tools: [
    { kind: 'test', commands: ['rspec'] },
    { kind: 'test', commands: ['rails test', /^rails test:/] },
    { kind: 'lint', commands: ['rubocop', 'standardrb'] },
  ],
  taskRunners: [{ programs: ['rake'], files: [], takesManyTasks: true }],
  defaultCommands: (folder) => ({
    test: [
      manifestText(folder, 'Gemfile').includes('rspec') && 'bundle exec rspec',
      hasFile(folder, 'bin/rails') && 'bin/rails test',
    ],
  }),
  summaries: [
    {
      // RSpec and Minitest. ExUnit prints the same totals.
      totals: /^\d+ (?:examples?|tests?|runs), (?:\d+ assertions, )?\d+ failures?.*/gm,
      failedTest: /^rspec (\S+ # .+)/gm,
    },
  ],
};
