/** The commands of one folder, each with what it is for. */
import { listFolder } from '../files/state.ts';
import { isManifest, TOOLCHAINS } from './lookup.ts';
import { tasksIn } from './tasks.ts';

const KINDS = {
  test: 'test tests e2e spec',
  lint: 'lint check typecheck type-check typing types vet style',
  build: 'build compile',
  format: 'format fmt',
  run: 'dev start serve',
};
export type Kind = keyof typeof KINDS;

export interface ProjectCommand {
  /** What to type in that folder. */
  command: string;
  kind: Kind;
  /** A part or a flavour of the main task, such as `test:e2e`. */
  isVariant?: boolean;
  /** Absent for a runner that serves every language, such as Make. */
  language?: string;
}

/** `top` is the project's root, where a workspace has its lock file. No task file is run. */
export function commandsIn(folder: string, top = folder): ProjectCommand[] {
  const own = tasksIn(folder, top).flatMap(({ name, command, language }) => {
    const purpose = purposeOf(name);
    return purpose ? { command, language, ...purpose } : [];
  });
  // `npm test` says nothing of how the Go beside it is tested.
  const isReplaced = (usual: ProjectCommand): boolean =>
    own.some(({ kind, language = usual.language }) => kind === usual.kind && language === usual.language);
  return [...own, ...defaultsIn(folder, top).filter((usual) => !isReplaced(usual))];
}

/** The command that runs a project's main test suite, such as `pnpm test`. Nothing if its files name none. */
export function testCommandIn(folder: string, top = folder): string | undefined {
  return commandsIn(folder, top).find(({ kind, isVariant }) => kind === 'test' && !isVariant)?.command;
}

/** The usual commands of each toolchain that has a manifest in `folder`. */
function defaultsIn(folder: string, top: string): ProjectCommand[] {
  const names = listFolder(folder);
  const present = TOOLCHAINS.filter((toolchain) => names.some((name) => isManifest(name, toolchain)));
  return present.flatMap(({ language, defaultCommands }) =>
    Object.entries(defaultCommands?.(folder, top) ?? {}).flatMap(([kind, commands]) =>
      commands.flatMap((command) => (command ? { command, kind: kind as Kind, language } : [])),
    ),
  );
}

function purposeOf(name: string): Pick<ProjectCommand, 'kind' | 'isVariant'> | undefined {
  const kindOf = (word = ''): Kind | undefined =>
    (Object.keys(KINDS) as Kind[]).find((kind) => KINDS[kind].split(' ').includes(word));
  // `py` is tox's name for the tests.
  const whole = name === 'py' ? 'test' : kindOf(name.toLowerCase());
  if (whole) return name === 'e2e' ? { kind: whole, isVariant: true } : { kind: whole };
  const words = name.toLowerCase().split(/[:_.-]/);
  // `unit-test` is a test, but `docker-build` builds something else.
  const kind = kindOf(words[0]) ?? (kindOf(words.at(-1)) === 'test' ? 'test' : undefined);
  return kind && { kind, isVariant: true };
}
