import { listFolder } from '../files/state.ts';
import { manifestText } from './manifest.ts';
import type { Toolchain } from './toolchain.ts';

export const dotnet: Toolchain = {
  language: 'dotnet',
  manifests: { '*.csproj': '.NET', '*.sln': '.NET' },
  tools: [
    { kind: 'test', commands: ['dotnet test'] },
    { kind: 'build', commands: ['dotnet build'] },
    { commands: ['dotnet format'] },
  ],
  defaultCommands(folder) {
    const manifests = listFolder(folder).filter((name) => /\.(csproj|sln)$/.test(name));
    return { build: ['dotnet build'], test: [/test/i.test(manifestText(folder, ...manifests)) && 'dotnet test'] };
  },
  summaries: [{ totals: /^(?:Passed|Failed)! +- (Failed:.*), Total/gm, failedTest: /^ *Failed (\S+) \[/gm }],
};
