/** Gives an install its files and packages: a new one directly, and an existing one by way of a trial. */
import { existsSync, lstatSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { grammarPackage, grammarsFor, type Language } from '../../../lib/features/languages/index.ts';
import { parseJsonc } from '../../../lib/files/jsonc.ts';
import { FORMAT } from '../../../lib/files/state.ts';
import { editText, readText } from '../../../lib/files/text-file.ts';
import { projectFiles } from '../../../lib/git.ts';
import { userConfigDir } from '../../../lib/project.ts';
import { type Applied, applyUpdate, writing } from '../update/apply.ts';
import { clearStaging, stageFiles, stagingOf } from '../update/staging.ts';
import { swap } from '../update/swap.ts';
import { isSource } from '../update/syntax.ts';
import { pathNamed } from '../update/take.ts';
import { excludeFromGit } from './exclude.ts';
import { deleteAndTidy } from './files.ts';
import { lighten } from './light.ts';
import { installPackages, nextManifest, type Packages, runtimePackages, VERSION } from './packages.ts';
import { emptyPlan, type Plan, planFiles } from './plan.ts';
import type { Selection } from './selection.ts';
import { emptyLists } from './settings.ts';
import { recordedFiles, shippedFiles } from './shipped.ts';
import { type Survey, surveyInstall } from './survey.ts';
import { isRunningFrom, type Receipt, readReceipt, type Target } from './target.ts';

export interface Choices {
  root: string;
  scripts: string[];
  selection: Selection;
  dryRun: boolean;
  /** The user's names for the files that give way to ours. */
  take: string[];
}

export async function placeFiles(target: Target, choices: Choices): Promise<Applied & { grammars: string[] }> {
  const { root, scripts, dryRun } = choices;
  const receipt = nextReceipt(target, choices.selection);
  // An install cannot refresh its own files. It can still wire its scripts and fetch packages.
  const isCopy = isRunningFrom(target);
  let survey = await surveyInstall(target, await shippedFiles(scripts, target, receipt.light));
  let needed = runtimePackages();
  if (receipt.light && !isCopy) {
    const users = new Map([...survey.users].map(([path, { text }]) => [path, text]));
    const { files, imports } = await lighten(survey.shipped, users);
    survey = await surveyInstall(target, files);
    needed = Object.fromEntries(Object.entries(needed).filter(([name]) => isBasic(name) || imports(name)));
  }
  const languages = await languagesToParse(survey, root);
  const packages: Packages = {
    ...needed,
    ...Object.fromEntries(languages.map((each) => [grammarPackage(each), each.grammar as string])),
  };
  const grammars = languages.map(({ name }) => name);
  survey.manifest = nextManifest(target, packages);
  // A copy knows its packages only from its package.json, which has the user's too.
  if (!isCopy) receipt.packages = { ...receipt.packages, ...packages };

  const take = choices.take.map((name) => pathToTake(target, survey, name));
  const makePlan = (unmergeable: string[]): Promise<Plan> => planFiles(target, survey, receipt, { take, unmergeable });
  // `remove` leaves the user's scripts, and no receipt.
  const isExisting = survey.previous || [...survey.users.keys()].some(isSource);
  if (isExisting && !isCopy) {
    const applied = await applyUpdate(target, { root, packages, dryRun, plan: makePlan });
    if (!dryRun) prepareProject(target, applied.plan.receipt);
    return { ...applied, grammars };
  }

  const plan = isCopy ? planOfCopy(target, survey.previous ?? receipt) : await makePlan([]);
  const placed = { plan, grammars, verdicts: new Map() };
  if (dryRun) return { ...placed, ranNpm: !existsSync(join(target.dir, 'node_modules')) };
  prepareProject(target, plan.receipt);
  if (isCopy) for (const path of plan.dropped) deleteAndTidy(target, path);
  else writeFirstFiles(target, plan);
  return { ...placed, ranNpm: await installPackages(target, packages) };
}

/** No file imports these: tsx runs a script by itself, and the types are for the editor. */
const isBasic = (name: string): boolean => name === 'tsx' || name.startsWith('@types/');

/** Grammars are large, so they are fetched only if a script imports the feature that parses. */
async function languagesToParse({ shipped, users }: Survey, root: string): Promise<Language[]> {
  const ours = [...shipped].flatMap(([path, text]) => (path.startsWith('hooks/') ? text : []));
  const theirs = [...users].flatMap(([path, { text }]) => (/^(lib|bin)\//.test(path) ? [] : text));
  const parses = [...ours, ...theirs].some((text) => /\/lib\/(features\/)?syntax\/(?!languages)/.test(text));
  return parses && root !== dirname(userConfigDir()) ? grammarsFor(await projectFiles(root, true)) : [];
}

function pathToTake(target: Target, { shipped, recorded }: Survey, name: string): string {
  const path = pathNamed(target, name, [...shipped.keys(), ...Object.keys(recorded)]);
  if (path) return path;
  throw new Error(
    `--take needs the name of a hook or the path of a file that Hookline ships, and "${name}" is neither.`,
  );
}

function nextReceipt(target: Target, { only, without }: Selection): Receipt {
  const previous = readReceipt(target);
  const settings = readText(target.settingsFile);
  const isEmpty = Object.keys(parseJsonc(settings ?? '', target.settingsFile)).length === 0;
  return {
    ...previous,
    v: FORMAT,
    version: VERSION,
    only,
    without,
    light: only && (!previous || previous.light) ? true : undefined,
    files: {},
    wiring: previous?.wiring ?? {},
    before: previous?.before ?? {
      text: isEmpty ? (settings ?? null) : undefined,
      emptyLists: emptyLists(settings ?? '', target.settingsFile),
    },
  };
}

/** A pull can put a teammate's install over a local one, whose files beside it are then left over. */
function planOfCopy(target: Target, receipt: Receipt): Plan {
  const dropped = Object.keys(recordedFiles(target, receipt)).filter((path) => !receipt.files[path]);
  return { ...emptyPlan(receipt), dropped };
}

function writeFirstFiles(target: Target, plan: Plan): void {
  const staging = stagingOf(target);
  try {
    writing(target, () => {
      stageFiles(target, staging, plan);
      swap(target, staging, plan, false);
    });
  } finally {
    clearStaging(staging);
  }
}

function prepareProject(target: Target, { files }: Receipt): void {
  if (!lstatSync(target.optionsFile, { throwIfNoEntry: false })) editText(target.optionsFile, () => '{}\n');
  if (target.scope !== 'local') return;
  const outside = Object.keys(files).filter((path) => path.startsWith('../'));
  excludeFromGit(target, [target.settingsFile, target.optionsFile, ...outside.map((path) => join(target.dir, path))]);
}
