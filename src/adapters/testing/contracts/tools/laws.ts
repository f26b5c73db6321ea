import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import type * as fc from "effect/FastCheck";
import { resolveSession } from "../../../../domain/config/agents.js";
import type { AgentToolResult } from "../../../../domain/contract/tools.js";
import { copyData, formatIssues, isRecord } from "../../../../domain/data.js";
import { type Diagnostic, problemOf } from "../../../../domain/diagnostics/diagnostic.js";
import { labelOf } from "../../../../domain/registrations/judge.js";
import { messageOf, nearest } from "../../../../domain/text.js";
import type { Caller } from "../../../../domain/tools/call.js";
import { toolContext } from "../../../../layers/tools/tool-context.js";
import { compileToolSchemas, type ToolSchemas } from "../../../../layers/tools/tool-schemas.js";
import { type BuiltTool, Toolbox } from "../../../../layers/tools/toolbox.js";
import { HostConfig } from "../../../../services/host/host-config.js";
import { Schemas, type Validator } from "../../../../services/ports/schemas.js";
import { attempt, CALL_MS, causeIn, lacksSurroundings, readThrown, tooLate, withoutPlace } from "../calls.js";
import { forAll } from "../property.js";
import { type Breach, type Laws, notChecked, type Subject, type Trial } from "../trial.js";
import { sourceOf, wordsIn } from "../words.js";
import { admitsObjects, inputsFor } from "./inputs.js";
import { lostInJson, toolResult } from "./results.js";
import { narrowed } from "./strings.js";

/** A factory may give tools only in a chat, or fail outside one. */
const CALLERS: ReadonlyArray<Caller> = [
  {
    sessionId: "session-1",
    messageChannel: "telegram",
    agentAccountId: "default",
    requesterSenderId: "1001",
    senderIsOwner: true,
  },
  {},
];

interface UsableTool extends BuiltTool, ToolSchemas {}

const fromHost = (trial: Trial, diagnostic: Diagnostic): Breach => {
  const isExcused = diagnostic.code === "tool_factory_failed" && lacksSurroundings(trial, causeIn(diagnostic));
  return { ...problemOf(diagnostic), message: withoutPlace(diagnostic), level: isExcused ? "warn" : "error" };
};

/** The plugin's tools, optional ones too. `report` hears why any other cannot be used. */
export const toolsOf = async (
  trial: Trial,
  subject: Subject,
  report: (breach: Breach) => void,
): Promise<ReadonlyArray<UsableTool>> => {
  const config = subject.service(HostConfig);
  const toolbox = new Toolbox(subject.registry(), (diagnostic) => report(fromHost(trial, diagnostic)));
  const built = CALLERS.flatMap((caller) =>
    toolbox.all(() =>
      toolContext(config, Either.getOrThrow(resolveSession(config.roster, caller)), caller, () => true),
    ),
  );
  const usable: UsableTool[] = [];
  for (const tool of built.filter(({ name }, index) => built.findIndex((other) => other.name === name) === index)) {
    const schemas = await subject.rig.settle(Effect.either(compileToolSchemas(subject.service(Schemas), tool)));
    if (Either.isLeft(schemas)) report(fromHost(trial, schemas.left));
    else if (admitsObjects(schemas.right.parameters.jsonSchema)) usable.push({ ...tool, ...schemas.right });
    else
      report({
        code: "tool_schema_invalid",
        registration: labelOf("registerTool", [tool.name]),
        message: "Its parameters must describe an object, since a tool's arguments are always one.",
        fix: "Wrap the schema in an object's property.",
      });
  }
  return usable;
};

/** Nothing if none can be made. */
export const validInputs = (
  { jsonSchema, check }: Validator,
  words?: ReadonlyArray<string>,
): fc.Arbitrary<unknown> | undefined =>
  narrowed(inputsFor(jsonSchema, words), (input) => isRecord(input) && Either.isRight(check(input)), 1_000);

export const schemaLaws: Laws = (trial) =>
  trial.withHost(async (subject) => void (await toolsOf(trial, subject, (breach) => trial.report(breach))));

const judgeResult = ({ output }: UsableTool, result: unknown): Breach | undefined => {
  const malformed = toolResult(result);
  if (malformed)
    return {
      code: "contract_tool_result",
      message: `A tool must return { content, details }, but ${formatIssues([malformed], ["result"])}.`,
      fix: "Use textResult() or jsonResult() of openclaw/plugin-sdk/tool-results.",
    };
  const lost = Either.merge(
    Either.try({
      try: () => lostInJson(result),
      catch: (thrown) => ({ path: [], message: `cannot be read: ${messageOf(thrown)}` }),
    }),
  );
  if (lost)
    return {
      code: "contract_tool_result",
      message: `A result must survive JSON, but ${formatIssues([lost], ["result"])}.`,
      fix: "Return plain data.",
    };
  const checked = output?.check((result as AgentToolResult).details);
  if (!checked || Either.isRight(checked)) return undefined;
  return {
    code: "tool_output_invalid",
    message: `A result must fit the tool's outputSchema, but ${formatIssues(checked.left, ["details"])}.`,
    fix: "Correct the tool, or its schema.",
  };
};

/** The tool is called as the host calls it, less the gates and the mending of its result, which would hide faults. */
const exercise = async (trial: Trial, usable: UsableTool): Promise<void> => {
  const { tool, owner, name, parameters } = usable;
  const registration = labelOf("registerTool", [name]);
  const limitMs = trial.options.timeoutMs ?? CALL_MS;
  const inputs = validInputs(parameters, wordsIn(sourceOf([tool.execute])));
  if (!inputs) {
    const fix = 'See that the schema can be met, and give "examples" where it is narrow.';
    return trial.report({ ...notChecked("No input that fits its schema could be made.", fix), registration });
  }
  let calls = 0;
  let hasReturned = false;
  let refusal: string | undefined;

  const call = (input: unknown, signal: AbortSignal): unknown => {
    const prepared = tool.prepareArguments ? tool.prepareArguments(input) : input;
    const params = Either.getOrThrowWith(parameters.check(prepared), (issues) => new Error(formatIssues(issues)));
    return tool.execute(`call-${++calls}`, params, signal, calls % 2 ? undefined : () => {});
  };
  const test = async (input: unknown): Promise<Breach | undefined> => {
    const ending = await attempt(trial, limitMs, (signal) => owner.enter(() => call(copyData(input), signal)));
    if (ending.is === "late") return tooLate("A call", limitMs, ending.excuse);
    if (ending.is === "returned") {
      hasReturned = true;
      return judgeResult(usable, ending.value);
    }
    const { name: kind, message, location, isCrash } = readThrown(trial, owner, ending.thrown);
    refusal ??= message;
    if (!isCrash) return undefined;
    return {
      code: "contract_crashed",
      message: `A tool must not crash on input that its schema allows, but it threw ${kind}: ${message}`,
      fix: "Handle this input, or rule it out in the schema.",
      location,
    };
  };

  if ((await forAll(trial, { about: registration, inputs, test })) && !hasReturned && refusal !== undefined) {
    const fix = 'Give it the config and the services that it needs, or "examples" in its schema.';
    trial.report({
      ...notChecked(`Every call threw, so no result was checked. The first said: ${refusal}`, fix),
      registration,
    });
  }
};

export const callLaws: Laws = (trial) =>
  trial.withHost(async (subject) => {
    const tools = await toolsOf(trial, subject, () => {});
    const names = tools.map(({ name }) => name);
    const allowed = Array.isArray(trial.options.exercise) ? trial.options.exercise : names;
    for (const name of allowed.filter((wanted) => !names.includes(wanted))) {
      const guess = nearest(name, names);
      const fix = guess ? `Did you mean "${guess}"?` : `It has: ${names.join(", ") || "none"}.`;
      trial.report({ code: "tool_not_found", message: `The plugin has no usable tool "${name}" to run.`, fix });
    }
    for (const tool of tools) if (allowed.includes(tool.name)) await exercise(trial, tool);
  });
