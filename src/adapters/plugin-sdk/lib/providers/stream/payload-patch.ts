import type { Open, Untyped } from "../../../../../domain/contract/values.js";
import { streamSimple } from "../../llm/calls.js";
import { recordsIn } from "../fields.js";
import type { StreamFn } from "../types.js";

interface Call {
  model: Open;
  context: Open;
  options: Open | undefined;
}

/** Calls `stream`, and changes the request's body in place before the caller's own `onPayload` sees it. */
export const streamWithPayloadPatch = (
  stream: StreamFn,
  model: Open,
  context: Open,
  options: Open | undefined,
  patch: (payload: Open) => void,
): Untyped =>
  stream(model, context, {
    ...options,
    onPayload: (payload: unknown) => {
      if (typeof payload === "object" && payload !== null) patch(payload);
      return options?.onPayload?.(payload, model);
    },
  });

/** With no stream to wrap, it wraps the host's own. */
export const createPayloadPatchStreamWrapper =
  (
    baseStreamFn: StreamFn = streamSimple as StreamFn,
    patch: (call: Call & { payload: Open }) => void,
    wrapperOptions?: { shouldPatch?(call: Call): boolean },
  ): StreamFn =>
  (model, context, options) => {
    const call = { model, context, options };
    if (wrapperOptions?.shouldPatch && !wrapperOptions.shouldPatch(call)) return baseStreamFn(model, context, options);
    return streamWithPayloadPatch(baseStreamFn, model, context, options, (payload) => patch({ payload, ...call }));
  };

/** Replaces a call's model or options with those that `change` gives. */
export const changingCall =
  (baseStreamFn: StreamFn = streamSimple as StreamFn, change: (call: Call) => Partial<Call>): StreamFn =>
  (model, context, options) => {
    const changed = change({ model, context, options });
    return baseStreamFn(changed.model ?? model, context, changed.options ?? options);
  };

/** The caller's own headers win. */
export const withHeaders = (stream: StreamFn, headersFor: (model: Open) => Record<string, string>): StreamFn =>
  changingCall(stream, ({ model, options }) => ({
    options: { ...options, headers: { ...headersFor(model), ...options?.headers } },
  }));

export const messagesOf = (payload: Open): Open[] => recordsIn(payload.messages);

export const blocksOf = (message: Open): Open[] => recordsIn(message.content);

/** One of a model's `params`, which users write in either `camelCase` or `snake_case`. */
export const paramOf = (params: Open | undefined, name: string): unknown =>
  params?.[name] ?? params?.[name.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`)];

type Wrap = (stream: StreamFn | undefined) => StreamFn | undefined;

/** The last wrapper ends up outermost. */
export const composeProviderStreamWrappers = (
  baseStreamFn: StreamFn | undefined,
  ...wrappers: (Wrap | false | null | undefined)[]
): StreamFn | undefined => wrappers.reduce((stream, wrap) => (wrap ? wrap(stream) : stream), baseStreamFn);
