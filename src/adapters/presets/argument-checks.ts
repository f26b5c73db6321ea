import * as Layer from "effect/Layer";
import { formatIssues, isRecord } from "../../domain/data.js";
import { LOG_LEVELS } from "../../domain/diagnostics/log-record.js";
import { ConfigError, InvalidToolCall } from "../../domain/errors.js";
import { isHookName } from "../../domain/hooks/table.js";
import {
  all,
  anything,
  args,
  boolean,
  either,
  filledListOf,
  func,
  listOf,
  number,
  object,
  oneOf,
  only,
  optional,
  type Shape,
  string,
  strings,
  text,
  where,
} from "../../domain/shape.js";

/**
 * `chela/promise` is also called from plain JavaScript, where no compiler has checked the arguments.
 * Options refuse a key that they do not know, since a misspelt `sessionKey` or `token` would else be dropped unseen.
 */

const FIX = "Correct the call. The manual lists the arguments.";

const isString = (value: unknown): boolean => typeof value === "string";

const flag = optional(boolean);

const identity = {
  ...strings("agentId", "sessionKey", "runId", "messageChannel", "agentAccountId", "requesterSenderId"),
  senderIsOwner: flag,
};

const caller = { ...identity, sessionId: optional(string) };

export const signal = optional(where((given) => given instanceof AbortSignal, "must be an AbortSignal"));

const runRequest = {
  ...identity,
  ...strings("trigger", "extraSystemPrompt"),
  toolsAllow: optional(listOf(string)),
  signal,
};

const messages = optional(listOf(object({ role: string })));

const hasEntry = (given: unknown): boolean => isRecord(given) && Boolean(given.entry);

export const pluginAtPath = only({ path: text, bundled: flag });

export const pluginWithEntry = only({ entry: anything, manifest: optional(object()), bundled: flag });

const entryOr = (otherwise: string): Shape => all(where(hasEntry, otherwise), pluginWithEntry);

const plugin = either(
  isString,
  text,
  either((given) => isRecord(given) && "path" in given, pluginAtPath, entryOr("must be a path, { path } or { entry }")),
);

const storageAdapter = where(Layer.isLayer, "must be a layer of Storage, such as storageFrom gives");

const configFault =
  (named: Record<string, Shape>) =>
  (...given: ReadonlyArray<unknown>): ConfigError | undefined => {
    const issue = args(named)(given);
    return issue && new ConfigError({ code: "request_invalid", message: `${formatIssues([issue])}.`, fix: FIX });
  };

export const configCheck =
  (named: Record<string, Shape>) =>
  (...given: ReadonlyArray<unknown>): void => {
    const fault = configFault(named)(...given);
    if (fault) throw fault;
  };

const callCheck =
  (named: Record<string, Shape>) =>
  (...given: ReadonlyArray<unknown>): void => {
    const issue = args(named)(given);
    if (!issue) return;
    const toolName = typeof given[0] === "string" ? given[0] : "";
    throw new InvalidToolCall({
      code: "request_invalid",
      message: `${formatIssues([issue])}.`,
      fix: FIX,
      toolName,
      issues: [issue],
    });
  };

/** The options that every preset has. */
export const commonOptions = {
  env: optional(object()),
  tools: optional(listOf(anything)),
  log: optional(func),
  logLevel: optional(oneOf(...LOG_LEVELS)),
  approver: optional(func),
};

/** What is wrong with the options of a layer or an Effect, which fails with it. */
export const faultIn = {
  hostOptions: configFault({
    options: only({
      ...commonOptions,
      config: optional(either(isString, text, object())),
      stateDir: optional(text),
      storage: optional(either(isString, oneOf("sqlite", "memory"), storageAdapter)),
      plugins: optional(listOf(plugin)),
    }),
  }),
  memoryOptions: configFault({
    options: only({
      ...commonOptions,
      config: optional(object()),
      plugins: optional(listOf(entryOr("must be { entry }, since the memory preset reads no folders"))),
      model: optional(func),
      storage: optional(storageAdapter),
    }),
  }),
  gatewayOptions: configFault({
    options: only({ port: optional(number), ...strings("bind", "auth", "token", "password") }),
  }),
};

export const check = {
  runHook: configCheck({
    name: where(isHookName, "must be a hook's name"),
    event: object(),
    context: optional(object()),
  }),
  send: configCheck({
    message: string,
    options: only({
      ...runRequest,
      ...strings("model", "thinking"),
      images: optional(listOf(object({ type: oneOf("image"), data: text, mimeType: text }))),
      maxTokens: optional(number),
      temperature: optional(number),
      timeoutMs: optional(number),
      onEvent: optional(func),
    }),
  }),
  openRun: configCheck({
    options: only({
      ...runRequest,
      prompt: string,
      model: object({ provider: text, id: text }),
      systemPrompt: optional(string),
      messages,
    }),
  }),
  callInRun: configCheck({ name: string, options: only({ toolCallId: optional(string), signal }) }),
  endRun: configCheck({
    ending: optional(only({ text: optional(string), messages, usage: optional(object()), error: anything })),
  }),
  createWorker: configCheck({ profileId: text, idempotencyKey: text }),
  execOnWorker: configCheck({
    id: text,
    command: filledListOf(string),
    options: only({
      input: optional(where((given) => isString(given) || given instanceof Uint8Array, "must be a string or bytes")),
      signal,
    }),
  }),
  destroyWorker: configCheck({ id: text }),
  /** The service checks the rest. */
  realtime: configCheck({ options: object({ signal }) }),
  /** A view is passed on as a result gave it, with more members. */
  readView: configCheck({ view: object({ serverName: text, uiResourceUri: text, originSessionKey: optional(text) }) }),
  reload: configCheck({ ids: listOf(text) }),
  list: callCheck({ caller: only(caller) }),
  invoke: callCheck({
    name: string,
    options: only({
      ...caller,
      toolCallId: optional(string),
      approvals: flag,
      onUpdate: optional(func),
      signal,
    }),
  }),
};
