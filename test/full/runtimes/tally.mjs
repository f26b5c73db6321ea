import { createHost } from "./cases.mjs";

const host = await createHost({ plugins: [process.argv[2]] });
console.log(JSON.stringify({ result: await host.tools.invoke("tally", { by: 1 }) }));
await host.close();
