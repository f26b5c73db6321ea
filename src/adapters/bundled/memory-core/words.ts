/** Full-text search: what a text's terms are, and how well they match a query's. */

/** Scripts that put no spaces between words, or that join particles to them. */
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;
const RUNS = new RegExp(String.raw`([${UNSPACED}]+)|(?:(?![${UNSPACED}])[\p{L}\p{N}\p{M}])+`, "gu");

const LETTERS: Record<string, string> = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ı: "i", ς: "σ" };

/** Without case, accents or width. */
const fold = (text: string): string =>
  text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\u0300-\u036f\ufe00-\ufe0f]/gu, "")
    .replace(/[ßæœøłđıς]/g, (letter) => LETTERS[letter] ?? letter)
    .normalize("NFC");

/** The commonest English endings, so that "deploys" finds "deployed". */
const stem = (word: string): string => word.replace(/(?<=[a-z]{2}[^s])s$/, "").replace(/(?<=[a-z]{4})(ing|ed|e)$/, "");

/** Unspaced text gives its pairs of characters. A note gives the single ones too, for a query of just one. */
const termsOf = (text: string, withSingles: boolean): string[] =>
  [...fold(text).matchAll(RUNS)].flatMap(([run, unspaced]) => {
    if (!unspaced) return stem(run);
    const singles = [...run];
    const pairs = singles.slice(1).map((character, index) => singles[index] + character);
    return withSingles || pairs.length === 0 ? [...singles, ...pairs] : pairs;
  });

/** A text's terms as one string, with a space on each side of each. It is small, and quick to scan. */
export const wordsOf = (text: string): string => ` ${termsOf(text, true).join(" ")} `;

const MAX_QUERY_TERMS = 64;

export const queryTermsOf = (query: string): string[] =>
  [...new Set(termsOf(query, false))].slice(0, MAX_QUERY_TERMS).map((term) => ` ${term} `);

const countIn = (words: string, term: string): number => {
  let count = 0;
  for (let at = words.indexOf(term); at >= 0; at = words.indexOf(term, at + 1)) count++;
  return count;
};

const SATURATION = 1.2;
const LENGTH_WEIGHT = 0.75;

/**
 * BM25 for each of `all`, brought between 0 and 1. It is 0 for a text with none of the terms, and about two thirds for
 * one of average length that has each once.
 */
export const textScores = (all: ReadonlyArray<string>, terms: ReadonlyArray<string>): number[] => {
  const average = all.reduce((sum, words) => sum + words.length, 0) / all.length;
  const scores = all.map(() => 0);
  let whole = 0;
  for (const term of terms) {
    const counts = all.map((words) => countIn(words, term));
    const having = counts.filter(Boolean).length;
    const rarity = Math.log(1 + (all.length - having + 0.5) / (having + 0.5));
    whole += rarity;
    counts.forEach((count, index) => {
      if (count === 0) return;
      const length = 1 - LENGTH_WEIGHT + (LENGTH_WEIGHT * (all[index]?.length ?? 0)) / average;
      scores[index] = (scores[index] ?? 0) + (rarity * count * (SATURATION + 1)) / (count + SATURATION * length);
    });
  }
  return scores.map((score) => score && score / (score + whole / 2));
};
