/** Runs cases in turn, and prints the runtime and each case's outcome as JSON. The process has to end unaided. */
export const report = async (cases) => {
  const outcomes = {};
  for (const { name, run } of cases) {
    outcomes[name] = await run().then(
      () => "ok",
      (error) => `${error.message}\n${error.stack}`,
    );
  }
  console.log(JSON.stringify({ versions: process.versions, outcomes }));
};

/** The runtime's own preset. */
export const { createHost, ports } = process.versions.bun
  ? await import("chela/bun").then(({ createHost, bunPorts }) => ({ createHost, ports: bunPorts }))
  : { createHost: (await import("chela/promise")).createHost, ports: (await import("chela")).nodePorts };
