/** The commands of one folder, each with what it is for. */
import { defaultsIn } from './defaults.ts';
import { tasksIn } from './runners.ts';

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
export async function commandsIn(folder: string, top = folder): Promise<ProjectCommand[]> {
  const own = (await tasksIn(folder, top)).flatMap(({ name, command, language }) => {
    const purpose = purposeOf(name);
    return purpose ? { command, language, ...purpose } : [];
  });
  // `npm test` says nothing of how the Go beside it is tested.
  const isReplaced = (usual: ProjectCommand): boolean =>
    own.some(({ kind, language = usual.language }) => kind === usual.kind && language === usual.language);
  return [...own, ...defaultsIn(folder, top).filter((usual) => !isReplaced(usual))];
}

function purposeOf(name: string): Pick<ProjectCommand, 'kind' | 'isVariant'> | undefined {
  const kindOf = (word = ''): Kind | undefined =>
    (Object.keys(KINDS) as Kind[]).find((kind) => KINDS[kind].split(' ').includes(word));
  const whole = kindOf(name.toLowerCase());
  if (whole) return { kind: whole };
  const words = name.toLowerCase().split(/[:_.-]/);
  // `unit-test` is a test, but `docker-build` builds something else.
  const kind = kindOf(words[0]) ?? (kindOf(words.at(-1)) === 'test' ? 'test' : undefined);
  return kind && { kind, isVariant: true };
}
