import { lowered } from "../../../../domain/data.js";

/** Later sources win, in whatever case they spell a name. */
export const joinHeaders = (...sources: Array<Record<string, string> | undefined>): Record<string, string> => {
  const entries = sources.flatMap((source) => Object.entries(source ?? {}));
  return Object.fromEntries(new Map(entries.map((entry) => [lowered(entry[0]), entry])).values());
};
