import type { Open, Untyped } from "../../../../../domain/contract/values.js";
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

export const createPayloadPatchStreamWrapper =
  (
    baseStreamFn: StreamFn | undefined,
    patch: (call: Call & { payload: Open }) => void,
    wrapperOptions?: { shouldPatch?(call: Call): boolean },
  ): StreamFn =>
  (model, context, options) => {
    if (!baseStreamFn) {
      const message =
        "createPayloadPatchStreamWrapper has no default for baseStreamFn in Chela. Pass it the hook's ctx.streamFn.";
      throw Object.assign(new Error(message), { code: "sdk_symbol_missing" });
    }
    const call = { model, context, options };
    if (wrapperOptions?.shouldPatch && !wrapperOptions.shouldPatch(call)) return baseStreamFn(model, context, options);
    return streamWithPayloadPatch(baseStreamFn, model, context, options, (payload) => patch({ payload, ...call }));
  };

type Wrap = (stream: StreamFn | undefined) => StreamFn | undefined;

/** The last wrapper ends up outermost. */
export const composeProviderStreamWrappers = (
  baseStreamFn: StreamFn | undefined,
  ...wrappers: (Wrap | false | null | undefined)[]
): StreamFn | undefined => wrappers.reduce((stream, wrap) => (wrap ? wrap(stream) : stream), baseStreamFn);
