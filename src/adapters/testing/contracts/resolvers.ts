/** No address is ever connected to, and no finding shows an answer or a resolver's own words, which may hold a secret. */
import * as Either from "effect/Either";
import * as fc from "effect/FastCheck";
import { childrenOf, isRecord } from "../../../domain/data.js";
import { checkAddress, secretsOf } from "../../../domain/mcp/address.js";
import { type Requester, requesterKey } from "../../../domain/mcp/requester.js";
import type { Address } from "../../../domain/mcp/server.js";
import { labelOf } from "../../../domain/registrations/judge.js";
import { registered } from "../../../domain/registrations/registry.js";
import { RESOLVE_MS } from "../../../layers/mcp/resolve.js";
import { attempt, lacksNetwork, readThrown, tooLate } from "./calls.js";
import { forAll } from "./property.js";
import { type Breach, type Laws, notChecked, type Subject, type Trial } from "./trial.js";
import { keysIn, sourceOf, wordsIn } from "./words.js";

const MAX_RUNS = 10;
const SHRINKS = 20;
const MAX_GUESSES = 100;

/** Ids that no answer holds by chance. */
const MARKS = ["sender-4f1c9a", "sender-4f1c9b", "account-7d20e1", "account-7d20e2"] as const;

const ODD_IDS = [
  "__proto__",
  "constructor",
  "0",
  "-1001",
  "+15550100",
  "a@b.invalid",
  "a b",
  "a:b/c?d#e%",
  "x".repeat(300),
  "é",
  "名前🙂",
];

const oddRequesters = (senders: ReadonlyArray<string>): fc.Arbitrary<Requester> =>
  fc.record(
    {
      requesterSenderId: fc.oneof(
        fc.stringMatching(/^[a-z0-9]{1,12}$/),
        fc.constantFrom(...senders),
        fc.constantFrom(...ODD_IDS),
      ),
      agentAccountId: fc.constantFrom("default", "a b"),
      messageChannel: fc.constantFrom("telegram", "discord", "new-channel"),
    },
    { requiredKeys: ["requesterSenderId"] },
  );

const person = (requesterSenderId: string, messageChannel = "telegram", agentAccountId = "default"): Requester => ({
  requesterSenderId,
  messageChannel,
  agentAccountId,
});

/** People whom a wrong key would take for one another. */
const lookalikes = ([first = MARKS[0], second = MARKS[1]]: ReadonlyArray<string>): ReadonlyArray<Requester> => [
  person(first),
  person(second),
  person(first, "discord"),
  person(first, "telegram", MARKS[2]),
  person(first, "telegram", MARKS[3]),
  { requesterSenderId: first },
  person(first.toUpperCase()),
  person("23", "telegram", "1"),
  person("3", "telegram", "12"),
];

interface Answer {
  readonly address?: Address;
  readonly breach?: Breach;
}

const resolversOf = (subject: Subject) => registered(subject.registry(), "registerMcpServerConnectionResolver");

const ask = async (trial: Trial, subject: Subject, index: number, requester: Requester): Promise<Answer> => {
  const { owner } = subject.loaded();
  const resolver = resolversOf(subject)[index]?.args[0];
  const limitMs = Math.min(trial.options.timeoutMs ?? RESOLVE_MS, RESOLVE_MS);
  const ending = await attempt(trial, limitMs, async () => {
    const answer = await owner.launch(() => resolver?.resolve({ ...requester }));
    return answer === null || answer === undefined ? Either.right(undefined) : checkAddress(answer);
  });
  if (ending.is === "late") return { breach: tooLate("A resolver", limitMs) };
  if (ending.is === "threw") {
    const { name, location } = readThrown(trial, owner, ending.thrown);
    if (lacksNetwork(ending.thrown))
      return { breach: notChecked("It threw, since a service could not be reached.", "Run what it depends on.") };
    const message = `A resolver must answer any requester, but it threw ${name}.`;
    return {
      breach: { code: "contract_crashed", message, fix: "Return null for one that it does not know.", location },
    };
  }
  return Either.match(ending.value as Either.Either<Address | undefined, string>, {
    onRight: (address) => ({ address }),
    onLeft: (reason) => ({
      breach: {
        // Few channels have ids that a header cannot carry.
        level: /[^ -~]/.test(requester.requesterSenderId) ? "warn" : "error",
        code: "mcp_address_invalid",
        message: `A resolver must answer null or a valid address, but ${reason}.`,
        fix: "Return { url, headers } or null.",
      },
    }),
  });
};

/** Two answers may share the time at which they were made. */
const isMoment = (value: string): boolean => /^\d{10,13}$|\d\d:\d\d:\d\d/.test(value);

const credentialsIn = (address: Address | undefined): ReadonlyArray<string> =>
  address ? [address.url.replace(/[?#].*/, ""), ...secretsOf(address)].filter((value) => !isMoment(value)) : [];

const keysUnder = (value: unknown): ReadonlyArray<string> =>
  childrenOf(value).flatMap(([key, child]) => [
    ...(isRecord(value) ? [String(key)] : []),
    ...(/(sender|user)s?(id)?s?$|^id$|allow/i.test(String(key))
      ? [child].flat().filter((id) => typeof id === "string")
      : []),
    ...keysUnder(child),
  ]);

/** A resolver that tells people from strangers has them in its config or its source. */
const guessSenders = (subject: Subject, index: number): ReadonlyArray<string> => {
  const { pluginConfig, files } = subject.loaded();
  const source = sourceOf([resolversOf(subject)[index]?.args[0].resolve], files);
  return [...new Set([...keysUnder(pluginConfig), ...keysIn(source), ...wordsIn(source)])].slice(0, MAX_GUESSES);
};

const findSenders = (trial: Trial, index: number): Promise<ReadonlyArray<string>> =>
  trial.withHost(async (subject) => {
    const found: string[] = [];
    for (const sender of [MARKS[0], ...guessSenders(subject, index)]) {
      const { address, breach } = await ask(trial, subject, index, person(sender));
      if (address && sender === MARKS[0]) return MARKS.slice(0, 2);
      if (address) found.push(sender);
      if (found.length === 2 || breach?.code === "contract_timeout") break;
    }
    return found;
  });

interface Crowd {
  readonly askers: ReadonlyArray<Requester>;
  readonly atOnce: boolean;
}

/** Holds what each requester gets in company against what it gets alone, on a host that nobody else has asked. */
const keptApart = (trial: Trial, index: number): ((crowd: Crowd) => Promise<Breach | undefined>) => {
  const known = new Map<string, ReadonlyArray<string>>();
  const alone = async (requester: Requester): Promise<ReadonlyArray<string>> => {
    const own =
      known.get(requesterKey(requester)) ??
      credentialsIn((await trial.withHost((subject) => ask(trial, subject, index, requester))).address);
    known.set(requesterKey(requester), own);
    return own;
  };
  const idsOf = (requester: Requester): string => requesterKey(requester).toLowerCase();

  return async ({ askers, atOnce }) => {
    const answers = await trial.withHost(async (subject) => {
      const asking: Promise<Answer>[] = [];
      for (const asker of askers) {
        asking.push(ask(trial, subject, index, asker));
        if (!atOnce) await asking.at(-1);
      }
      return Promise.all(asking);
    });
    const late = answers.find(({ breach }) => breach?.code === "contract_timeout");
    if (late) return late.breach;
    const given = answers.map(({ address }) => credentialsIn(address));
    for (const [at, asker] of askers.entries()) {
      const own = await alone(asker);
      for (const [otherAt, other] of askers.entries()) {
        if (requesterKey(other) === requesterKey(asker)) continue;
        const theirs = [...(given[otherAt] ?? []), ...(await alone(other))];
        // An entry object's module outlives its hosts, and so may its cache. An id in the answer still tells.
        const marks = MARKS.filter((mark) => idsOf(other).includes(mark) && !idsOf(asker).includes(mark));
        const isTheirs = (value: string): boolean =>
          (theirs.includes(value) && !own.includes(value)) || marks.some((mark) => value.includes(mark));
        if (given[at]?.some(isTheirs))
          return {
            code: "contract_credentials_shared",
            message: `Nobody may get another requester's credentials, but requester ${at + 1} got those of requester ${otherAt + 1}.`,
            fix: "Key what it keeps by channel, account and sender together, and share no variable between calls.",
          };
      }
    }
    return undefined;
  };
};

/** The values that prove who is asking, as against those that only describe the request. */
const proofsIn = (address: Address | undefined): ReadonlyArray<string> => {
  if (!address) return [];
  const { searchParams, password } = new URL(address.url);
  return [...Object.entries(address.headers ?? {}), ...searchParams, ["password", password] as const]
    .filter(([name, value]) => value && /auth|key|token|secret|password|cookie/i.test(name))
    .map(([, value]) => value);
};

/** A key that everybody gets is the plugin's own. One that strangers get in place of their own is a fall-back. */
const sharedFallBack = (trial: Trial, index: number): Promise<Breach | undefined> =>
  trial.withHost(async (subject) => {
    const proofsOf = async (requester: Requester): Promise<ReadonlyArray<string>> =>
      proofsIn((await ask(trial, subject, index, requester)).address);
    const ofStrangers = async (like: Requester): Promise<ReadonlyArray<string>> => {
      const first = await proofsOf({ ...like, requesterSenderId: MARKS[0] });
      return (await proofsOf({ ...like, requesterSenderId: MARKS[1] })).filter((proof) => first.includes(proof));
    };
    for (const known of trial.options.requesters ?? guessSenders(subject, index).map((id) => person(id))) {
      const shared = await ofStrangers(known);
      if (shared.length === 0 && !trial.options.requesters) break;
      const own = await proofsOf(known);
      const replaced = own.length > 0 ? shared.filter((proof) => !own.includes(proof)) : [];
      // They are asked again, since a key may simply have been renewed in between.
      if (replaced.length > 0 && (await ofStrangers(known)).some((proof) => replaced.includes(proof)))
        return {
          code: "contract_credentials_shared",
          message:
            "There must be no shared fall-back, but those who have no credentials of their own all get the same.",
          fix: "Return null for a requester that it does not know.",
        };
    }
    return undefined;
  });

export const resolverLaws: Laws = async (trial) => {
  const resolvers = await trial.withHost(async (subject) => resolversOf(subject));
  for (const [index, { method, names }] of resolvers.entries()) {
    const about = labelOf(method, names);
    const named = trial.options.requesters ?? [];
    const senders = named.length > 0 ? named.map((one) => one.requesterSenderId) : await findSenders(trial, index);
    const people = [...named, ...lookalikes(senders)];
    let hasAnswered = false;

    const isSound = await trial.withHost((subject) =>
      forAll(trial, {
        about,
        inputs: oddRequesters([...senders, MARKS[0]]),
        examples: [...people, ...ODD_IDS.map((requesterSenderId) => ({ requesterSenderId }))],
        test: async (requester) => {
          const { address, breach } = await ask(trial, subject, index, requester);
          hasAnswered ||= address !== undefined;
          return breach;
        },
      }),
    );
    if (hasAnswered) {
      const isApart = await forAll<Crowd>(trial, {
        about,
        inputs: fc.record({
          askers: fc.array(fc.constantFrom(...people), { minLength: 2, maxLength: people.length }),
          atOnce: fc.boolean(),
        }),
        examples: [people.slice(0, 2), people].flatMap((askers) => [false, true].map((atOnce) => ({ askers, atOnce }))),
        runs: Math.min(trial.runs, MAX_RUNS),
        shrinks: SHRINKS,
        show: ({ askers, atOnce }) => `${JSON.stringify(askers)} ${atOnce ? "at once" : "in turn"}`,
        test: keptApart(trial, index),
      });
      const breach = isSound && isApart && (await sharedFallBack(trial, index));
      if (breach) trial.report({ ...breach, registration: about });
    } else if (isSound) {
      const fix = "Give it its config, and name people whom it knows in the requesters option.";
      trial.report({
        ...notChecked("It gave nobody an address, so no credentials were compared.", fix),
        registration: about,
      });
    }
  }
};
