/** The names by which a voice assistant is addressed. */

export const REALTIME_VOICE_ACTIVATION_NAME_MAX_WORDS = 2;

const MAX_WORDS = REALTIME_VOICE_ACTIVATION_NAME_MAX_WORDS;

const WORD = /[a-z\d]+/gi;

const wordsOf = (text: string): string[] => text.match(WORD) ?? [];

export const realtimeVoiceActivationNameWordCount = (name: string): number => wordsOf(name).length;

export const normalizeRealtimeVoiceActivationName = (name: string): string | undefined =>
  name.toLowerCase().replace(/\s+/g, " ").trim() || undefined;

export const normalizeRealtimeVoiceActivationNamePrefix = (name: string, maxWords = MAX_WORDS): string | undefined =>
  wordsOf(name).slice(0, maxWords).join(" ") || undefined;

export const isSupportedRealtimeVoiceActivationName = (name: string, maxWords = MAX_WORDS): boolean =>
  wordsOf(name).length >= 1 && wordsOf(name).length <= maxWords;

export const normalizeSupportedRealtimeVoiceActivationName = (name = "", maxWords = MAX_WORDS): string | undefined =>
  isSupportedRealtimeVoiceActivationName(name, maxWords) ? normalizeRealtimeVoiceActivationName(name) : undefined;

/** The longest first, so that a name is tried before its own beginning. */
export const sortRealtimeVoiceActivationNames = (names: string[]): string[] =>
  names.toSorted((a, b) => b.length - a.length || a.localeCompare(b));

export interface ActivationMatch {
  allowed: true;
  /** What was said, without the name. */
  text: string;
  activationName: string;
  heardName: string;
  match: "exact";
  edge: "leading" | "trailing";
}

/** Finds a name at the start or the end of what was said, however it is spaced. A name that was misheard is not found. */
export const matchRealtimeVoiceActivationName = (
  said: string,
  activationNames: string[],
  maxWords = MAX_WORDS,
): ActivationMatch | undefined => {
  for (const activationName of sortRealtimeVoiceActivationNames(activationNames)) {
    if (!isSupportedRealtimeVoiceActivationName(activationName, maxWords)) continue;
    const name = `(${[...wordsOf(activationName).join("")].join("[\\s-]?")})`;
    const edges = {
      leading: new RegExp(`^\\s*(?:(?:hey|ok|okay)[\\s,.:;-]+)?${name}(?![a-z\\d])[\\s,.:;!?-]*`, "i"),
      trailing: new RegExp(`[\\s,.:;!?-]${name}[\\s,.:;!?]*$`, "i"),
    };
    for (const edge of ["leading", "trailing"] as const) {
      const [found, heard] = edges[edge].exec(said) ?? [];
      if (!found || !heard) continue;
      const text =
        edge === "leading" ? said.slice(found.length) : said.slice(0, -found.length).replace(/[,.:;!?-]\s*$/, "");
      const heardName = wordsOf(heard).join(" ").toLowerCase();
      return { allowed: true, text: text.trim(), activationName, heardName, match: "exact", edge };
    }
  }
  return undefined;
};
