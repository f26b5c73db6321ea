import { startProgram, takeTurns } from "../hosts/program.mjs";
import { median } from "./median.mjs";

const mediansOf = (rounds) => ({
  ms: median(rounds.map(({ ms }) => ms)),
  cpuMs: median(rounds.map(({ cpuMs }) => cpuMs)),
});

/** A warm call by the SDK's client alone and by a requester through the host, and then crowds of requesters. */
export const measureMcp = async ({ node, rounds, requesters }) => {
  console.error("Measuring MCP calls");
  const server = await startProgram("mcp-server.mjs", [], node);
  const start = (name, url) => startProgram("mcp-caller.mjs", [name, url], node, ["--expose-gc"]);
  const callers = await Promise.all(["sdk", "scoped"].map((name) => start(name, server.url)));
  const [sdk, scoped] = (await takeTurns(callers, rounds, 8)).map(mediansOf);
  await Promise.all([server, ...callers].map(({ stop }) => stop()));

  const counting = await startProgram("mcp-server.mjs", [], node);
  const host = await start("scoped", counting.url);
  const crowds = await host.ask({ crowd: requesters });
  const { mostSessions } = await counting.ask();
  await Promise.all([host, counting].map(({ stop }) => stop()));
  return { sdk, scoped, requesters, mostSessions, ...crowds };
};
