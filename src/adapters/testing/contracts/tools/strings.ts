import * as Either from "effect/Either";
import * as fc from "effect/FastCheck";

/** Tools really run, so no made-up string leads out of the folder, or means something to a shell. */
const LETTERS = [..."abcdefghijklmnopqrstuvwxyzABCXYZ0123456789 _"];
const ODD = ["", " ", "0", "-1", "null", "two words", "line one\nline two", "é", "日本語", "🙂", "%", "constructor"];

const word = fc.string({ unit: fc.constantFrom(..."abcdefghij"), minLength: 1, maxLength: 8 });
const instant = fc
  .date({ min: new Date(0), max: new Date("2100-01-01"), noInvalidDate: true })
  .map((date) => date.toISOString());
/** Names and addresses that are reserved, and lead nowhere. */
const hostname = word.map((name) => `${name}.invalid`);
const url = fc.tuple(hostname, word).map(([host, path]) => `https://${host}/${path}`);
const email = fc.tuple(word, hostname).map((parts) => parts.join("@"));

const FORMATS: Readonly<Record<string, fc.Arbitrary<string>>> = {
  "date-time": instant,
  "iso-date-time": instant,
  date: instant.map((text) => text.slice(0, 10)),
  time: instant.map((text) => text.slice(11)),
  "iso-time": instant.map((text) => text.slice(11)),
  duration: fc.nat(99).map((count) => `PT${count}S`),
  email,
  "idn-email": email,
  hostname,
  "idn-hostname": hostname,
  ipv4: fc.nat(255).map((last) => `192.0.2.${last}`),
  ipv6: fc.nat(9999).map((last) => `2001:db8::${last}`),
  uri: url,
  iri: url,
  url,
  "uri-reference": url,
  "iri-reference": url,
  "uri-template": url,
  uuid: fc.uuid({ version: 4 }),
  regex: word,
  byte: word.map((text) => btoa(text)),
  "json-pointer": word.map((name) => `/${name}`),
  "json-pointer-uri-fragment": word.map((name) => `#/${name}`),
  "relative-json-pointer": word.map((name) => `0/${name}`),
};

const MAX_LENGTH = 100_000;

/** A filter that nothing passes would never end, so it is tried first. */
export const narrowed = <A>(
  values: fc.Arbitrary<A>,
  test: (value: A) => boolean,
  tries = 100,
): fc.Arbitrary<A> | undefined =>
  fc.check(
    fc.property(fc.noShrink(values), (value) => !test(value)),
    { seed: 1, numRuns: tries },
  ).failed
    ? values.filter(test)
    : undefined;

/** The generator knows no look-arounds, boundaries or Unicode classes. What it makes is tested on the real pattern. */
const roughly = (pattern: string): string =>
  pattern
    .replace(/\(\?<?[=!](?:\\.|[^()\\]|\([^()]*\))*\)|\\[bB]/g, "")
    .replace(/\[(?:\\.|[^\]\\])*\]?|\\p\{[^{}]*\}/g, (part) => {
      const plain = part.replace(/\\p\{([^{}]*)\}/g, (_, name) =>
        name === "Lu" ? "A-Z" : name[0] === "N" ? "0-9" : "a-z",
      );
      return part.startsWith("[") ? plain : `[${plain}]`;
    })
    .replace(/^(?!\^)(.*)$/s, "^(?:$1)");

const tried = <A>(make: () => A): A | undefined => Either.getOrUndefined(Either.try(make));

const isHarmless = (text: string): boolean => !/^[/~]|\.\.|[*;&|<>`$]/.test(text);

export const plainStrings = (
  words: ReadonlyArray<string>,
  minLength = 0,
  maxLength = MAX_LENGTH,
): fc.Arbitrary<string> =>
  fc.oneof(
    { withCrossShrink: true },
    {
      weight: 2,
      arbitrary: fc.string({
        unit: fc.constantFrom(...LETTERS),
        minLength: Math.min(minLength, MAX_LENGTH),
        maxLength: Math.min(Math.max(minLength, Math.min(maxLength, minLength + 40)), MAX_LENGTH),
      }),
    },
    { weight: 1, arbitrary: fc.constantFrom(...ODD, "a".repeat(Math.min(maxLength, 300))) },
    ...(words.length > 0 ? [{ weight: 2, arbitrary: fc.constantFrom(...words) }] : []),
  );

export const stringsFor = (schema: Record<string, unknown>, words: ReadonlyArray<string>): fc.Arbitrary<string> => {
  const [least, most] = [Math.ceil(Number(schema.minLength)) || 0, Math.floor(Number(schema.maxLength ?? MAX_LENGTH))];
  const { pattern, format } = schema;
  const rule = typeof pattern === "string" ? (tried(() => new RegExp(pattern, "u")) ?? new RegExp(pattern)) : undefined;
  const fits = (text: string): boolean =>
    [...text].length >= least && [...text].length <= most && (rule?.test(text) ?? true);
  const matching = (size: fc.SizeForArbitrary) =>
    rule && tried(() => fc.stringMatching(new RegExp(roughly(rule.source)), { size }));
  const plain = plainStrings(words, least, most);
  const sources = [
    Object.hasOwn(FORMATS, String(format)) ? FORMATS[String(format)] : undefined,
    // A pattern that asks for an address gets one that leads nowhere.
    ...(rule && !rule.test("a") ? [url, email] : []),
    matching("small"),
    matching("medium"),
    plain,
  ].filter((source) => source !== undefined);
  if (!rule && sources.length > 1) return narrowed(sources[0] ?? plain, fits) ?? plain;
  for (const test of [(text: string) => fits(text) && isHarmless(text), fits])
    for (const source of sources) {
      const found = narrowed(source, test);
      if (found) return found;
    }
  return plain;
};
