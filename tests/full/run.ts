/** The full suite: the cases of which `npm test` takes only a sample. */
process.env.HOOKLINE_TEST_FULL = '1';
await import('../hooks/ralph-interrupted.test.ts');

export {};
