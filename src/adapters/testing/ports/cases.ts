import { inspect, isDeepStrictEqual } from "node:util";
import type * as Clock from "effect/Clock";
import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as Layer from "effect/Layer";
import * as Scope from "effect/Scope";
import { settle } from "../../presets/settle.js";

/** One case of a suite, for any test runner. */
export interface ContractCase {
  readonly name: string;
  run(): Promise<void>;
}

/** An adapter, or the promise of one. */
export type Adapter<Port> = Layer.Layer<Port, unknown> | Promise<Layer.Layer<Port, unknown>>;

/** The adapter gave an answer that the port does not allow. */
export class Breach extends Error {}

export const show = (value: unknown): string =>
  inspect(value, { depth: 8, breakLength: 120, compact: 6, maxStringLength: 200, maxArrayLength: 50 });

/** A member that is `undefined` counts as absent, and a class or a realm makes no difference. */
const plain = (value: unknown): unknown => {
  if (Array.isArray(value)) return Array.from(value, plain);
  if (typeof value !== "object" || value === null) return value;
  const members = Object.entries(value).filter(([, member]) => member !== undefined);
  return Object.fromEntries(members.map(([name, member]) => [name, plain(member)]));
};

export const same = (what: string, actual: unknown, expected: unknown): void => {
  if (isDeepStrictEqual(plain(actual), plain(expected))) return;
  throw new Breach(`${what} should be ${show(expected)}, and is ${show(actual)}.`);
};

/** Gives the error that `call` fails with, which has to be of this class. */
export const refusal = async <Failure>(
  what: string,
  call: Promise<unknown>,
  kind: abstract new (...args: never[]) => Failure,
): Promise<Failure> => {
  const [outcome] = await Promise.allSettled([call]);
  if (outcome.status === "rejected" && outcome.reason instanceof kind) return outcome.reason;
  const instead = outcome.status === "rejected" ? `fails with ${outcome.reason}` : `gives ${show(outcome.value)}`;
  throw new Breach(`${what} should fail with a ${kind.name}, and ${instead}.`);
};

export const describeFailure = (thrown: unknown): string =>
  thrown instanceof Breach ? thrown.message : `It failed with ${thrown instanceof Error ? thrown : show(thrown)}`;

/** Each rule's name is a sentence, which a failure starts with. */
export const casesOf = <Subject>(
  port: string,
  rules: Readonly<Record<string, (subject: Subject) => Promise<void>>>,
  withSubject: (use: (subject: Subject) => Promise<void>) => Promise<void>,
): ContractCase[] =>
  Object.entries(rules).map(([name, rule]) => ({
    name,
    run: () =>
      withSubject(rule).catch((cause: unknown) => {
        throw new Error(`The ${port} adapter breaks a rule: ${name}.\n${describeFailure(cause)}`, { cause });
      }),
  }));

/** A scope that is closed when `use` has ended, however it ends. */
export const scoped = async (use: (scope: Scope.Scope) => Promise<void>, clock?: Clock.Clock): Promise<void> => {
  const scope = Effect.runSync(Scope.make());
  const close = Scope.close(scope, Exit.void);
  try {
    await use(scope);
  } finally {
    await settle(clock ? Effect.withClock(close, clock) : close);
  }
};

/** A new instance of the adapter, which lasts as long as `scope`. */
export const build = <Port, Service>(
  tag: Context.Tag<Port, Service>,
  layer: Layer.Layer<Port, unknown>,
  scope: Scope.Scope,
): Effect.Effect<Service, unknown> =>
  Layer.isLayer(layer as unknown)
    ? Effect.map(Layer.buildWithScope(Layer.fresh(layer), scope), (services) => Context.get(services, tag))
    : Effect.fail(new Breach(`The suite's function should give a layer, and gives ${show(layer)}.`));
