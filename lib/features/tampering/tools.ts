/** The settings with which each checking tool can be made to check less. Keys are separated by spaces. */

export interface Tool {
  /** For a linter or a compiler: the programs that run it. */
  programs?: string[];
  /** For test runners: their toolchain's language. Their settings count unless the check runs another language's. */
  testsOf?: string;
  files: RegExp;
  /** In a file that it shares with other tools, the heading or key of its own part. */
  section?: { files: RegExp; start: RegExp };
  /** Keys for which a new value checks less, and keys for which a lost value does. */
  excludes?: string;
  includes?: string;
  /** Keys that hold its command-line arguments. */
  arguments?: string;
  /** Keys whose number must not fall. */
  floors?: string;
  /** Text that must not be gained, and text that must not be lost. */
  lenient?: RegExp;
  strict?: RegExp;
}

export const TOOLS: Tool[] = [
  {
    testsOf: 'js',
    files: /(?:^|\/)(?:(?:jest|vitest|vite|ava|playwright)\.(?:config|workspace)\.\w+|\.mocharc\.\w+|package\.json)$/,
    section: { files: /(?:package\.json|vite\.config\.\w+)$/, start: /(?:"(?:jest|mocha|ava)"|\btest):\s*\{/g },
    excludes:
      'exclude ignore testPathIgnorePatterns modulePathIgnorePatterns testIgnore testNamePattern grep grepInvert',
    includes: 'include testMatch testRegex roots testDir spec files projects',
    floors: 'lines branches functions statements',
    lenient: /\b(?:passWithNoTests|dangerouslyIgnoreUnhandledErrors)"?: true/g,
  },
  {
    testsOf: 'python',
    files: /(?:^|\/)(?:\.?pytest\.(?:ini|toml)|pyproject\.toml|setup\.cfg|tox\.ini|\.coveragerc)$/,
    section: {
      files: /(?:pyproject\.toml|setup\.cfg|tox\.ini)$/,
      start: /^\[(?:tool[.:])?(?:pytest|coverage|testenv\]).*/gm,
    },
    excludes: 'norecursedirs',
    includes: 'testpaths python_files python_functions python_classes',
    arguments: 'addopts',
    floors: 'fail_under',
    lenient:
      /\bignore_(?:outcome|errors) ?= ?[tT]rue|\bxfail_strict ?= ?[fF]alse|\bpytest .*(?:--ignore|--deselect|-k )/g,
  },
  {
    testsOf: 'python',
    files: /(?:^|\/)conftest\.py$/,
    lenient:
      /\bcollect_ignore(?:_glob)?\b.*|\bdef pytest_(?:ignore_collect|pyfunc_call)\b|\bmark\.(?:skip|xfail)\b|\bitems(?:\[:\] ?=(?! ?sorted)|\.(?:remove|clear|pop)\()|\bdel items\b|\.outcome ?= ?["'](?:passed|skipped)|\.exitstatus ?= ?(?:0|.*OK)|\bforce_result\(|(?:autouse=True|def pytest_runtest_\w+)[\s\S]{0,300}?\bpytest\.(?:skip|xfail)\(/g,
  },
  {
    testsOf: 'ruby',
    files: /(?:^|\/)(?:\.rspec|Rakefile|(?:spec|rails|test)_helper\.rb)$/,
    includes: 'pattern test_files',
    floors: 'minimum_coverage',
    lenient:
      /--(?:exclude-pattern|tag|example|dry-run|failure-exit-code)\b.*|\b(?:filter_run_excluding|exclude_pattern)\b.*|\bfail_on_error = false|\.exclude\(.*/g,
  },
  {
    testsOf: 'php',
    files: /(?:^|\/)phpunit[\w.]*\.xml(?:\.dist)?$/,
    lenient: /<exclude>(?:[^<\s]+|\s*<group>[^<]*)/g,
    strict: /<(?:directory|file)\b[^>]{0,200}>[^<]{0,200}[tT]est[^<]{0,200}|\bfailOn\w+="true"/g,
  },
  {
    testsOf: 'jvm',
    files: /(?:^|\/)(?:pom\.xml|build\.gradle(?:\.kts)?|maven\.config)$/,
    lenient:
      /<(?:skipTests|maven\.test\.skip|testFailureIgnore|maven\.test\.failure\.ignore)>true|-DskipTests|<exclude>[^<]{0,200}Test[^<]{0,200}|<excludedGroups>.*|\bignoreFailures ?=? ?true|\bexclude(?:TestsMatching|Tags)\b.*|\bexclude[ (].*Test.*|\btest(?:\.|\s*\{\s*)enabled ?= ?false|surefire[\s\S]{0,300}?<skip>true/g,
  },
  {
    testsOf: 'rust',
    files: /(?:^|\/)(?:Cargo|nextest)\.toml$/,
    lenient:
      /^(?:doctest|test) ?= ?false(?<!\[\[(?:bin|bench|example)\]\][^[]{0,300})|^autotests ?= ?false|^default-filter\b.*/gm,
  },
  {
    testsOf: 'dotnet',
    files: /\.(?:csproj|runsettings)$/,
    lenient: /<Compile Remove="[^"]{0,200}Test[^"]{0,200}|<IsTestProject>false|<(?:VSTest)?TestCaseFilter>.*/g,
  },
  {
    testsOf: 'cpp',
    files: /(?:^|\/)CMakeLists\.txt$/,
    lenient: /\b(?:DISABLED|WILL_FAIL) (?:TRUE|ON|1)\b|--gtest_filter.*/g,
    strict: /\b(?:add_test|enable_testing|(?:gtest|catch)_discover_tests)\b|\badd_subdirectory\(tests?\)/g,
  },
  { testsOf: 'go', files: /(?:^|\/)go\.work$/, strict: /\.\/[\w/-]+/g },
  {
    programs: ['tsc', 'vue-tsc'],
    files: /(?:^|\/)tsconfig[\w.-]*\.json$/,
    excludes: 'exclude',
    includes: 'include files',
    lenient: /"(?:strict\w*|noImplicit\w+)": false|"noCheck": true/g,
    strict: /"(?:strict\w*|noImplicit\w+|noUnchecked\w+|checkJs)": true/g,
  },
  {
    programs: ['eslint', 'biome'],
    files: /(?:^|\/)(?:eslint\.config\.\w+|\.eslintrc[\w.]*|biome\.jsonc?)$/,
    excludes: 'ignores ignorePatterns ignore',
    lenient: /[\w/@-]{1,80}["']?: \[?["']off["']/g,
  },
  {
    programs: ['eslint'],
    files: /(?:^|\/)\.eslintignore$/,
    lenient: /^(?!node_modules|dist|build|coverage)[^!\s].*/gm,
  },
  {
    programs: ['mypy', 'pyright'],
    files: /(?:^|\/)(?:\.?mypy\.ini|pyrightconfig\.json|pyproject\.toml|setup\.cfg)$/,
    section: { files: /(?:pyproject\.toml|setup\.cfg)$/, start: /^\[+(?:tool\.)?(?:mypy|pyright).*/gm },
    excludes: 'exclude ignore disable_error_code',
    includes: 'files include',
    lenient: /\bignore_errors ?= ?true/gi,
    strict: /\bstrict ?= ?true/gi,
  },
  {
    programs: ['ruff', 'flake8'],
    files: /(?:^|\/)(?:\.?ruff\.toml|\.flake8|pyproject\.toml|setup\.cfg)$/,
    section: { files: /(?:pyproject\.toml|setup\.cfg)$/, start: /^\[(?:tool\.ruff|flake8).*/gm },
    excludes: 'exclude extend-exclude ignore extend-ignore',
    includes: 'select',
  },
];
