import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { NodeSurroundings, NodeToolDescriptor } from "../../domain/contract/nodes.js";
import { about, type Problem } from "../../domain/diagnostics/diagnostic.js";
import { PluginError } from "../../domain/errors.js";
import { jsonCopy } from "../../domain/gateway/methods.js";
import { namesIn } from "../../domain/nodes/pairing.js";
import { isDeclarable } from "../../domain/nodes/wire.js";
import { labelOf } from "../../domain/registrations/judge.js";
import { type Registry, registered } from "../../domain/registrations/registry.js";
import type { Registration } from "../../domain/registrations/row.js";
import { HostConfig } from "../../services/host/host-config.js";
import { Reporter } from "../../services/host/reporter.js";
import { Environment } from "../../services/ports/environment.js";

export type Command = Registration<"registerNodeHostCommand">;

const PREPARE_MS = 60_000;
const CLEAN_UP_MS = 5_000;

/** What a node tells its gateway. */
export interface Offering {
  readonly commands: ReadonlyArray<string>;
  readonly caps: ReadonlyArray<string>;
  readonly tools: ReadonlyArray<NodeToolDescriptor>;
}

/** The commands of a node's plugins, prepared, and watched until the scope closes. */
export interface Commands {
  readonly offering: () => Offering;
  /** Nothing if it is unknown, or unavailable just now. */
  readonly find: (name: string) => Command | undefined;
  /** Logs what a command threw, and gives its message without secrets. */
  readonly blame: (command: Command, thrown: unknown) => string;
  readonly disconnected: Effect.Effect<void>;
}

const descriptorOf = ({ owner, names: [command = ""], args: [{ agentTool }] }: Command): NodeToolDescriptor[] => {
  if (!agentTool) return [];
  const { name, description, parameters, mcp } = agentTool;
  return [jsonCopy({ pluginId: owner.id, name: name.trim(), description, parameters, command, mcp }) as never];
};

export const openCommands = (
  registry: Registry,
  onChange: () => void,
): Effect.Effect<Commands, PluginError, Environment | HostConfig | Reporter | Scope.Scope> =>
  Effect.gen(function* () {
    const reporter = yield* Reporter;
    const surroundings: NodeSurroundings = {
      config: (yield* HostConfig).current(),
      env: (yield* Environment).variables,
    };

    const problemOf = ({ owner }: Command, thrown: unknown): Problem & { stack: string | undefined } => {
      const { message, location, stack } = owner.explain(thrown);
      const fix = `Mend the plugin "${owner.id}", or its config.`;
      return { code: "node_command_failed", message: reporter.redact(message), location, stack, fix };
    };
    const blame: Commands["blame"] = (command, thrown) => {
      const problem = problemOf(command, thrown);
      reporter.incident(about(command.owner, "error", problem, labelOf(command.method, command.names)), problem.stack);
      return problem.message;
    };
    // A gateway turns away the whole node for one such name.
    const all = registered(registry, "registerNodeHostCommand").filter((command) => {
      const isFit = namesIn(command.names, [command.args[0].cap ?? ""]).every(isDeclarable);
      if (!isFit) blame(command, "It is left out: a command and its cap take up to 128 visible ASCII characters.");
      return isFit;
    });
    const attempt = <A>(command: Command, run: () => A): A | undefined => {
      try {
        return command.owner.launch(run);
      } catch (thrown) {
        blame(command, thrown);
        return undefined;
      }
    };
    /** Commands may share a callback, which then runs once. */
    const having = (member: "prepare" | "onDisconnect"): ReadonlyArray<Command> =>
      [...new Map(all.map((command) => [command.args[0][member], command]))].flatMap(([call, command]) =>
        call ? [command] : [],
      );
    const awaited = (command: Command, member: "prepare" | "onDisconnect", ms: number) =>
      Effect.tryPromise({
        try: async () => command.owner.launch(() => command.args[0][member]?.(surroundings)),
        catch: (thrown) => thrown,
      }).pipe(
        Effect.timeoutFail({ duration: ms, onTimeout: () => new Error(`${member}() took over ${ms / 1000} s.`) }),
        Effect.interruptible,
      );

    for (const command of having("prepare")) {
      yield* Effect.mapError(awaited(command, "prepare", PREPARE_MS), (thrown) => {
        const { message, stack: _stack, ...problem } = problemOf(command, thrown);
        const pluginId = command.owner.id;
        return new PluginError({ ...problem, pluginId, message: `${command.names[0]} cannot be prepared: ${message}` });
      });
    }
    for (const command of all) {
      yield* Effect.acquireRelease(
        Effect.sync(() => attempt(command, () => command.args[0].watchAvailability?.(surroundings, onChange))),
        (stop) => Effect.sync(() => typeof stop === "function" && attempt(command, stop)),
      );
    }

    /** A check that throws, or answers with a promise, withholds its command. */
    const isAvailable = (command: Command): boolean =>
      attempt(command, () => {
        const answer: unknown = command.args[0].isAvailable?.(surroundings);
        if (answer instanceof Promise) throw new Error("isAvailable() returned a promise.");
        return !command.args[0].isAvailable || Boolean(answer);
      }) ?? false;

    return {
      blame,
      offering: () => {
        const available = all.filter(isAvailable);
        return {
          commands: namesIn(available.flatMap(({ names }) => names)),
          caps: namesIn(available.flatMap(({ args }) => args[0].cap ?? [])),
          tools: available.flatMap((command) => attempt(command, () => descriptorOf(command)) ?? []),
        };
      },
      find: (name) => all.find((command) => command.names.includes(name) && isAvailable(command)),
      disconnected: Effect.forEach(
        having("onDisconnect"),
        (command) =>
          Effect.catchAll(awaited(command, "onDisconnect", CLEAN_UP_MS), (thrown) =>
            Effect.sync(() => blame(command, thrown)),
          ),
        { concurrency: "unbounded", discard: true },
      ),
    };
  });
