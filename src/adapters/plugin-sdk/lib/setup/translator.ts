/**
 * OpenClaw keeps the sentences of its own channels' wizards in a catalog, and those plugins hold only the keys. Chela
 * has no such catalog. The keys are descriptive, so it makes an English phrase of each.
 */
export type WizardI18nParams = Record<string, boolean | number | string | null | undefined>;

export type SetupTranslator = (key: string, params?: WizardI18nParams) => string;

const ACRONYMS = /\b(?:api|cli|dm|id|ssh|tls|url)(?=s?\b)/g;

/** By the words of a key's last part. The first that matches decides. */
const PHRASINGS: ReadonlyArray<readonly [RegExp, (subject: string) => string]> = [
  [/^status (.+)$/, (subject) => subject],
  [/^(.*?) ?env prompt$/, (subject) => `Take the ${subject || "settings"} from the environment?`],
  [/^(.+) keep$/, (subject) => `Keep the ${subject} that is set?`],
  [/^(.+) invalid$/, (subject) => `Not valid: ${subject}`],
  [/^multiple (entries)$/, (subject) => `Put commas between ${subject}.`],
  [
    /^(?:help )?(.+?)(?: (?:prompt|input|title|intro|help))?$/,
    (subject) => subject.charAt(0).toUpperCase() + subject.slice(1),
  ],
];

const phraseOf = (name: string): string => {
  const words = name.replace(/(?<=[a-z\d])(?=[A-Z])/g, " ").toLowerCase();
  for (const [pattern, phrase] of PHRASINGS) {
    const subject = pattern.exec(words)?.[1];
    if (subject !== undefined) return phrase(subject.replace(ACRONYMS, (word) => word.toUpperCase()));
  }
  return name;
};

/** A key that is not under `wizard.` comes back as it is. */
export const createSetupTranslator =
  ({ keyPrefix }: { locale?: string; keyPrefix?: string } = {}): SetupTranslator =>
  (given, params = {}) => {
    const prefix = keyPrefix?.replace(/\.$/, "");
    const key = prefix && !/^(?:wizard|common)\./.test(given) ? `${prefix}.${given}` : given;
    if (!/^(?:wizard|common)\./.test(key)) return key;
    const phrase = phraseOf(key.slice(key.lastIndexOf(".") + 1));
    const values = Object.values(params).filter((value) => value !== undefined && value !== null);
    return values.length > 0 ? `${phrase} (${values.join(", ")})` : phrase;
  };
