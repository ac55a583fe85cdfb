/** Words that say little about what a prompt is about, because any prompt to a coding agent may have them. */
import { isStemOf } from './terms.ts';

const EVERYDAY = `use user want ask say need like make get give take go help know think see look find show tell try keep
  start work create add new good best way thing time one two first last next many several different specific current
  existing change set run provide include based list write follow people information question answer mean name number
  example right well even still every something anything part kind type point real full high low long large small
  without across against especially seem cause general generate complete state case multiple involve expect
  yes yeah ok okay sure thanks great fine maybe actually instead already always never back bit better another since
  wonder sense happen understand explain consider continue stop done put move turn whole least either really able pick left`.split(
  /\s+/,
);

const CODING = `code file folder directory line function method class field value variable string data test check fix
  bug error fail failure issue problem commit branch main merge push pull git repo repository pr diff command cli flag
  option default config setting implement implementation feature update remove delete rename log message output input
  result return call read print open build project step task session agent claude prompt context comment review logic
  behavior version local tool script app system process support handle require pass validate verify summary plan
  integration md`.split(/\s+/);

export const isCommon = (term: string): boolean =>
  term.length < 2 || /^\d+$/.test(term) || isStemOf(term, CODING) || isStemOf(term, EVERYDAY);
