import { type Command, InvalidArgumentError, Option } from "commander";
import { parseDuration } from "../../../../domain/cron/time.js";
import { type ClientFlags, milliseconds, withAddressOptions, withClientOptions } from "../../client/options.js";
import type { Invocation } from "../../invocation.js";
import type { FilterFlags, InvokeFlags, NodeFlags } from "./actions.js";
import type { NodeRunFlags } from "./node-run.js";

const node = () => import("./node-run.js");
const actions = () => import("./actions.js");

const duration = (text: string): number => {
  const ms = parseDuration(text);
  if (ms === undefined) throw new InvalidArgumentError("Give a duration such as 90m, 24h or 7d.");
  return ms;
};

const addNode = (program: Command, invocation: Invocation): void => {
  const group = program.command("node").description("Serve plugins' commands to a gateway, from this machine");
  withAddressOptions(group.command("run").description("Connect to a gateway as a node, and stay connected"))
    .addOption(new Option("--host <host>", "the gateway's host, in place of --url").conflicts("url"))
    .addOption(new Option("--context-path <path>", "the path of its socket behind a proxy").conflicts("url"))
    .addOption(new Option("--tls", "connect with TLS").conflicts("url"))
    .option("--no-tls", "connect without")
    .option("--display-name <name>", "what operators see (default: the machine's name)")
    .option("--verbose", "log at debug level")
    .action(async (flags: NodeRunFlags) => (await node()).runNode(invocation, flags));
  group
    .command("identity")
    .description("Print this node's id, by which to know its pairing request")
    .option("--json", "print JSON")
    .action(async () => (await node()).showIdentity(invocation));
};

export const addNodesCommands = (program: Command, invocation: Invocation): void => {
  addNode(program, invocation);
  const group = program.command("nodes").description("Pair a gateway's nodes, and call their commands");
  const command = (name: string, description: string, timeoutMs?: number): Command =>
    withClientOptions(group.command(name).description(description), timeoutMs);
  const filtered = (name: string, description: string): Command =>
    command(name, description)
      .option("--connected", "only those that are connected")
      .option("--last-connected <duration>", "only those that have connected within this time", duration);
  const ofNode = (name: string, description: string, timeoutMs?: number): Command =>
    command(name, description, timeoutMs).requiredOption(
      "--node <node>",
      "its id, the start of it, its name or address",
    );

  filtered("status", "Show the nodes, and whether each is paired and connected").action(async (flags: FilterFlags) =>
    (await actions()).status(invocation, flags),
  );
  filtered("list", "List the pairing requests and the paired nodes").action(async (flags: FilterFlags) =>
    (await actions()).list(invocation, flags),
  );
  ofNode("describe", "Show a node's commands and tools, and why any is withheld").action(async (flags: NodeFlags) =>
    (await actions()).describe(invocation, flags),
  );
  ofNode("invoke", "Call a command of a node", 30_000)
    .requiredOption("--command <command>", "the command")
    .option("--params <json>", "its params, or - for standard input")
    .option("--invoke-timeout <ms>", "how long the node has", milliseconds, 15_000)
    .option("--idempotency-key <key>", "passed on to the node")
    .action(async (flags: InvokeFlags) => (await actions()).invoke(invocation, flags));
  command("pending", "List the pairing requests").action(async (flags: ClientFlags) =>
    (await actions()).pending(invocation, flags),
  );
  command("approve", "Approve a node for the commands of its request")
    .argument("<requestId>")
    .action(async (id: string, flags: ClientFlags) => (await actions()).approve(invocation, flags, id));
  command("reject", "Drop a pairing request")
    .argument("<requestId>")
    .action(async (id: string, flags: ClientFlags) => (await actions()).reject(invocation, flags, id));
  ofNode("remove", "Take back a node's approval, and disconnect it").action(async (flags: NodeFlags) =>
    (await actions()).remove(invocation, flags),
  );
  ofNode("rename", "Give a node a name of your own")
    .requiredOption("--name <name>", "the name")
    .action(async (flags: NodeFlags & { name: string }) => (await actions()).rename(invocation, flags));
};
