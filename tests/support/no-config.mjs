/** Loaded before each test file. Code that a test imports must not look into the developer's own `.claude`. */
import { tmpdir } from 'node:os';
import { join } from 'node:path';

process.env.CLAUDE_CONFIG_DIR = join(tmpdir(), `hookline-test-${process.pid}-no-config`);
process.env.CLAUDE_CODE_PLUGIN_CACHE_DIR = '';
