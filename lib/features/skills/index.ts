/** The skills and agents that the model may invoke, and how well each fits a prompt. */
export { catalogOf } from './catalog.ts';
export { scoresOf } from './rank.ts';
