import { openProject } from '../../../lib/project.ts';
import { useSecretsOf } from '../../../lib/redaction/known.ts';
import { findRoot } from '../install/target.ts';

/** Makes every command mask the known secrets of its project. They are read only if the command redacts some text. */
export const useProjectSecrets = (): void => useSecretsOf(() => openProject(findRoot()));
