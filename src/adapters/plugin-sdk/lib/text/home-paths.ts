import { resolveRequiredHomeDir } from "../files/home.js";
import { escapeRegExp } from "./escape.js";

/** Writes `~` for the home folder, but not for another whose name only starts alike. */
export const shortenHomeInString = (text: string): string => {
  const home = resolveRequiredHomeDir();
  return text && home.length > 1 ? text.replace(new RegExp(`${escapeRegExp(home)}(?![\\w-])`, "g"), "~") : text;
};

export const shortenHomePath = (path: string): string => {
  const home = resolveRequiredHomeDir();
  return path?.startsWith(home) && /^(?:$|[\\/])/.test(path.slice(home.length)) ? `~${path.slice(home.length)}` : path;
};
