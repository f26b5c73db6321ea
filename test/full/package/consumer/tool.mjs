// Prints a tool's result. It is given a config file and the tool's name.
import { createHost } from "chela/promise";

const [config, name] = process.argv.slice(2);
const host = await createHost({ config });
console.log(JSON.stringify(await host.tools.invoke(name)));
await host.close();
