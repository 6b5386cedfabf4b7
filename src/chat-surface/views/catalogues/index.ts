// Our sentences as ICU messages, in one catalogue for each language.

export { en } from './en.ts';
export { zh } from './zh.ts';
