#!/usr/bin/env -S npx tsx
/** Says so, once, when a session edits a file that another live session has edited. It locks nothing. */
import { resolve } from 'node:path';
import { context, defineHook, EDIT_TOOLS, editedFile, notice, once, oneLine, projectPath, shortId } from 'hookline';
import { liveRecords, sessionOf } from 'hookline/registry';

export default defineHook(import.meta, {
  tools: [...EDIT_TOOLS],
  needs: ['session-register'],

  async PostToolUse({ tool_name, tool_input }, { session, project }) {
    const file = editedFile(tool_name, tool_input);
    const others = liveRecords(project, session.id);
    if (!file || others.length === 0) return;

    const { sessionFacts } = await import('hookline/transcript');
    const path = projectPath(project.root, file);
    return others.flatMap((record) => {
      const other = sessionOf(project, record);
      const { files, current } = sessionFacts(other);
      // The same path in another worktree is another file.
      const isShared = files.some((each) => resolve(other.project.root, each.path) === resolve(project.root, path));
      if (!isShared || once(session, 'edit-overlap').claim(`${record.id} ${path}`).length === 0) return [];
      const goal = current ? `, which is working on "${oneLine(current, 160)}"` : '';
      const fact = `${path} was also edited by another live session (${shortId(record.id)})${goal}.`;
      return [notice(fact), context(`${fact} Keep its changes, and read the file again before you overwrite it.`)];
    });
  },
});
