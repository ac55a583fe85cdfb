/** Loaded by `npm run test:full`. Tests that take a sample of their cases then take them all. */
process.env.HOOKLINE_TEST_FULL = '1';
