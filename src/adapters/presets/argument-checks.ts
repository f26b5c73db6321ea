import * as Layer from "effect/Layer";
import { formatIssues, isRecord } from "../../domain/data.js";
import { LOG_LEVELS } from "../../domain/diagnostics/log-record.js";
import { ConfigError, InvalidToolCall } from "../../domain/errors.js";
import { isHookName } from "../../domain/hooks/table.js";
import {
  anything,
  args,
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
  text,
  where,
} from "../../domain/shape.js";

/** `chela/promise` is also called from plain JavaScript, where no compiler has checked the arguments. */

const FIX = "Correct the call. The manual lists the arguments.";

const strings = (...keys: ReadonlyArray<string>): Record<string, Shape> =>
  Object.fromEntries(keys.map((key) => [key, optional(string)]));

const isString = (value: unknown): boolean => typeof value === "string";

const caller = strings(
  "agentId",
  "sessionKey",
  "sessionId",
  "runId",
  "messageChannel",
  "agentAccountId",
  "requesterSenderId",
);

export const signal = optional(where((given) => given instanceof AbortSignal, "must be an AbortSignal"));

const runRequest = {
  ...caller,
  ...strings("trigger", "extraSystemPrompt"),
  toolsAllow: optional(listOf(string)),
  signal,
};

const hasEntry = (given: unknown): boolean => isRecord(given) && Boolean(given.entry);

const plugin = either(
  isString,
  text,
  either(
    (given) => isRecord(given) && "path" in given,
    object({ path: text }),
    where(hasEntry, "must be a path, { path } or { entry }"),
  ),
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

/** What is wrong with the options of a preset, whose layer fails with it. */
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
      plugins: optional(listOf(where(hasEntry, "must be { entry }, since the memory preset reads no folders"))),
      model: optional(func),
      storage: optional(storageAdapter),
    }),
  }),
};

export const check = {
  listen: configCheck({ options: object({ port: optional(number), ...strings("bind", "auth", "token", "password") }) }),
  runHook: configCheck({
    name: where(isHookName, "must be a hook's name"),
    event: object(),
    context: optional(object()),
  }),
  send: configCheck({
    message: string,
    options: object({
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
    options: object({
      ...runRequest,
      prompt: string,
      model: object({ provider: text, id: text }),
      systemPrompt: optional(string),
      messages: optional(listOf(object({ role: string }))),
    }),
  }),
  createWorker: configCheck({ profileId: text, idempotencyKey: text }),
  execOnWorker: configCheck({
    id: text,
    command: filledListOf(string),
    options: object({
      input: optional(where((given) => isString(given) || given instanceof Uint8Array, "must be a string or bytes")),
      signal,
    }),
  }),
  destroyWorker: configCheck({ id: text }),
  realtime: configCheck({ options: object({ signal }) }),
  readView: configCheck({ view: object({ serverName: text, uiResourceUri: text, originSessionKey: optional(text) }) }),
  reload: configCheck({ ids: listOf(text) }),
  list: callCheck({ caller: object(caller) }),
  invoke: callCheck({
    name: string,
    options: object({
      ...caller,
      toolCallId: optional(string),
      onUpdate: optional(func),
      signal,
    }),
  }),
};
