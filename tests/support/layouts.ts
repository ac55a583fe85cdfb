/** Each layout that git has for worktrees. `tree` is the project in a linked worktree, and `other` in another checkout. */
import { symlinkSync } from 'node:fs';
import { makeProject, projectAt } from './project.ts';

const start = () => makeProject({ path: 'My Work/main', files: { 'lib/a.txt': 'a\n' } });
const submodule = (project, ...args) => project.git('-c', 'protocol.file.allow=always', 'submodule', '-q', ...args);

/** Adds the worktree `tree` to `repository`. The project is the folder `below` in it. */
function withWorktree(main, { repository = main.root, other = main.root, below = '.' } = {}) {
  const top = main.at('../tree');
  main.git('-C', repository, 'worktree', 'add', '-q', top);
  return {
    tree: projectAt(main.at(top, below), main.home),
    other: projectAt(main.at(other, below), main.home),
    removeTree: () => main.git('-C', repository, 'worktree', 'remove', '--force', top),
  };
}

function bareClone(path) {
  const main = start();
  main.git('clone', '-q', '--bare', '.', path);
  main.git('-C', path, 'worktree', 'add', '-q', main.at('../other'));
  return withWorktree(main, { repository: path, other: '../other' });
}

function withSubmodule(path) {
  const main = start();
  submodule(main, 'add', start().root, path);
  main.commit('Submodule');
  return main;
}

export const LAYOUTS = {
  'a linked worktree': () => withWorktree(start()),
  'a bare clone': () => bareClone('../repo.git'),
  'a bare clone named .git': () => bareClone('../repo/.git'),
  'a separate git directory'() {
    const main = start();
    main.git('init', '-q', '--separate-git-dir', '../store.git');
    return withWorktree(main);
  },
  'a worktree of a submodule'() {
    const main = withSubmodule('vendor/C# lib');
    return withWorktree(main, { repository: 'vendor/C# lib', other: 'vendor/C# lib' });
  },
  'a submodule of a worktree'() {
    const layout = withWorktree(withSubmodule('sub'), { below: 'sub' });
    submodule(projectAt(layout.tree.at('..'), layout.tree.home), 'update', '--init');
    return layout;
  },
  'a project in a subfolder': () => withWorktree(start(), { below: 'lib' }),
  'a subfolder that the main checkout lacks'() {
    const main = start();
    const layout = withWorktree(main, { other: '../other', below: 'app' });
    layout.tree.write('a.txt', 'a\n');
    layout.tree.commit('App');
    main.git('worktree', 'add', '-q', '--detach', '../other', 'tree');
    return layout;
  },
  // `git worktree add --relative-paths` writes this pointer. Git has always been able to read it.
  'a relative path, reached through a link'() {
    const main = start();
    const layout = withWorktree(main);
    const absolute = layout.tree.read('.git');
    layout.tree.write('.git', 'gitdir: ../main/.git/worktrees/tree\n');
    symlinkSync(layout.tree.root, main.at('../../link'));
    const removeTree = () => {
      layout.tree.write('.git', absolute);
      layout.removeTree();
    };
    return { ...layout, tree: projectAt(main.at('../../link'), main.home), removeTree };
  },
};
