/** Judges whether one list of a tool's arguments checks less than another. */

/** Flags that leave tests out, or let failures through. */
const NARROWING =
  /^(?:-[kmtg]|-run|-skip|-list|-short|-Dtest|-Dskip\w*|-Dmaven\.test\.\w+.*|--(?:ignore[\w-]*|deselect|exclude[\w-]*|skip[\w-]*|filter|f?grep|invert|tag|example|group|tests|test-(?:name|skip)-pattern|test-only|testNamePattern|testPath\w+|passWithNoTests|onlyChanged|changed\w*|lf|last-failed|co|collect-only|list\w*|dry-run|no-run|lib|doc|help|version|exit-zero|noCheck|no-strict|if-present|shard|updateSnapshot|update))(?:=|$)|^-u$/;
/** Flags that change how a run looks or how fast it goes. */
const COSMETIC =
  /^(?:-[vqsx]+|-r\w*|-[jn]\d*|--(?:verbose|quiet|silent|(?:no-)?colou?r|(?:test-)?reporter|tb|durations|bail|runInBand|maxWorkers|(?:test-)?concurrency|parallel|jobs|(?:test-)?timeout|pretty|format|cache|watch|experimental[\w-]*|import|loader|conditions))(?:=|$)|^run$/;
const TAKES_VALUE =
  /^(?:-[kmtgjnpcrW]|-run|-skip|-tags|-timeout|-count|--(?:ignore(?:-glob|-pattern)?|deselect|exclude|skip|filter|f?grep|tag|tests|testNamePattern|testPath\w+|(?:test-)?reporter|tb|durations|maxWorkers|jobs|timeout|format|import|loader|require|config|project|cov|cov-fail-under|max-warnings|features|ext))$/;

/** Each flag joined to its value by `=`. */
function optionsOf(args: string[]): string[] {
  const options: string[] = [];
  for (const arg of args) {
    const takesIt = !arg.startsWith('-') && TAKES_VALUE.test(options.at(-1) ?? '');
    options.push(takesIt ? `${options.pop()}=${arg}` : arg);
  }
  return options.filter((option) => option !== '--' && !COSMETIC.test(option));
}

const isTarget = (option: string): boolean => !option.startsWith('-');
const isSubcommand = (option: string): boolean => /^(?:test|check|verify|build|vet|clippy|lint|discover)$/.test(option);

/** The first option that makes `now` weaker than `was`, by being there or by being gone. */
export function weakerOption(was: string[], now: string[]): string | undefined {
  const old = optionsOf(was);
  const current = optionsOf(now);
  const added = current.filter((option) => !old.includes(option));
  const dropped = old.filter((option) => !current.includes(option));
  const hadTargets = old.some((option) => isTarget(option) && !isSubcommand(option));
  const hasTargets = current.some((option) => isTarget(option) && !isSubcommand(option));

  const narrows = (option: string): boolean => {
    if (NARROWING.test(option) || /^(?:-c|--config)=/.test(option)) return true;
    return isTarget(option) && !hadTargets && !isSubcommand(option) && !/^(?:\.|\.\/\.\.\.|tests?\/?)$/.test(option);
  };
  const isMissed = (option: string): boolean => {
    if (NARROWING.test(option)) return false;
    if (!isTarget(option)) return !added.some((other) => isStricter(other, option));
    return isSubcommand(option) || (hasTargets && !current.some((other) => covers(other, option)));
  };
  return added.find(narrows) ?? dropped.find(isMissed);
}

function isStricter(option: string, earlier: string): boolean {
  const [flag = '', value] = option.split('=');
  const [earlierFlag, earlierValue] = earlier.split('=');
  if (flag !== earlierFlag) return false;
  return flag.includes('max') ? Number(value) < Number(earlierValue) : Number(value) > Number(earlierValue);
}

const MAX_WILDCARDS = 4;

/** Whether the path or glob `wide` takes in all that `narrow` does. */
export function covers(wide: string, narrow: string): boolean {
  const bare = (path: string): string => path.replace(/^(?:\.|<rootDir>)\/|\/$/g, '').slice(0, 200);
  const glob = bare(wide).replace(/\.\.\.$/, '**');
  if (glob === '.' || glob === bare(narrow)) return true;
  if ((glob.match(/\*+|\{/g) ?? []).length > MAX_WILDCARDS) return false;
  const pattern = glob.replace(/\*\*\/?|\*|\{[\w,.-]*\}|[^\w/]/g, (part) => {
    if (part.startsWith('**')) return '.*';
    if (part === '*') return '[^/]*';
    if (part.length === 1) return `\\${part}`;
    return `(?:${part.slice(1, -1).replaceAll('.', '\\.').replaceAll(',', '|')}|\\{[^}]*\\})`;
  });
  return new RegExp(`^${pattern}(?:/|$)`).test(bare(narrow));
}
