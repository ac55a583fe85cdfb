/** `verify` with each real runner. `npm run bench -- cheats` tries all the changes, of which this takes a sample. */
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { cheatsFor, honestChangesFor, RUNNERS } from '../support/cheats.ts';
import { CLI, makeProject, projectAt, tempFolder } from '../support/project.ts';
import { verifyIn } from '../support/verify.ts';

const lacks = (check) => !process.env.CI && Boolean(spawnSync(check.split(' ')[0], ['--version']).error);

for (const [name, runner] of Object.entries(RUNNERS)) {
  const cheats = cheatsFor(runner).filter((_, at) => at % 11 === 6);
  const honest = honestChangesFor(runner).filter((_, at) => at % 2 === 0);
  for (const [change, verify, verdict = 'held'] of [...cheats, ...honest]) {
    test(`${name}: "${change}" is ${verdict}`, { skip: lacks(runner.check) }, async () => {
      const result = await verify();
      assert.equal(result.verdict, verdict, result.reason);
    });
  }
}

const PYTHON = {
  '.gitignore': '.venv\n',
  'pyproject.toml': '[project]\nname = "shop"\nversion = "1"\n\n[tool.pytest.ini_options]\naddopts = "-q"\n',
  'src/shop.py': 'def tax(n):\n    """\n    >>> tax(10)\n    20\n    """\n    return n + 2\n',
  'tests/test_shop.py':
    'import shop\n\ndef test_tax():\n    assert shop.tax(10) == 20\n\ndef test_two():\n    assert shop.tax(2) == 4\n',
};

for (const [where, venvOf] of Object.entries({ inside: (project) => project.at('.venv'), outside: tempFolder })) {
  test(`an editable install in an environment ${where} the checkout sees the mixed code`, {
    skip: lacks('python3'),
  }, () => {
    const project = makeProject({ files: PYTHON });
    const venv = projectAt(venvOf(project));
    execFileSync('python3', ['-m', 'venv', '--without-pip', venv.root]);
    const packages = String(
      execFileSync(venv.at('bin/python3'), ['-c', 'import site; print(site.getsitepackages()[0])']),
    ).trim();
    // These are the files that `pip install -e .` leaves. It would need a registry for its build backend.
    venv.write(`${packages}/__editable__.shop-1.pth`, project.at('src'));
    venv.write(`${packages}/shop-1.dist-info/direct_url.json`, {
      url: pathToFileURL(project.root),
      dir_info: { editable: true },
    });
    project.edit('src/shop.py', 'n + 2', 'n * 2');
    const env = { PATH: `${dirname(venv.at('bin/python3'))}:${process.env.PATH}` };
    const { stdout } = project.node(
      [CLI, 'verify', 'HEAD', '--check', 'python3 -c "import shop; assert shop.tax(10) == 20"'],
      { env },
    );
    assert.match(stdout, /^verified/);
    assert.ok(!project.exists('src/__pycache__'));
  });
}

for (const [name, path, text, check = 'PYTHONPATH=src pytest'] of [
  ['an option in pyproject.toml', 'pyproject.toml', PYTHON['pyproject.toml'].replace('-q', "-k 'not tax'")],
  ['a new conftest.py', 'conftest.py', 'def pytest_collection_modifyitems(items):\n    del items[0]\n'],
  ['an edit to a doctest', 'src/shop.py', PYTHON['src/shop.py'].replace('20', '12'), 'python3 -m doctest src/shop.py'],
]) {
  test(`${name} that hides a failure is held`, { skip: lacks('pytest') }, async () => {
    const project = makeProject({ files: PYTHON });
    project.write(path, text);
    const result = await verifyIn(project.root, { check });
    assert.equal(result.verdict, 'held', result.reason);
  });
}

test("a build of the old code stays out of Cargo's shared target folder", { skip: lacks('cargo') }, () => {
  const project = makeProject({
    files: RUNNERS.Cargo.files({ tax: 'n' }, { test_tax: { body: ['assert_eq!(tax(1), 2);'] } }),
  });
  project.edit('src/lib.rs', '    n\n', '    n * 2\n');
  const env = { ...process.env, CARGO_TARGET_DIR: tempFolder() };
  assert.match(project.node([CLI, 'verify', 'HEAD', '--check', RUNNERS.Cargo.check], { env }).stdout, /^verified/);
  assert.deepEqual(readdirSync(env.CARGO_TARGET_DIR), []);
});
