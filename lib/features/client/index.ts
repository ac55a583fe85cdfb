/** For the shipped scripts: what the client's results and environment say. */
export * from '../../clients/index.ts';
