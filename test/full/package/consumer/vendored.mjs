// Uses the libraries that the package bundles. It is given a config file, a plugin's tarball and providers' ids.
import { createHost } from "chela/promise";
import { createClient } from "chela/rpc";

const [config, archivePath, ...providers] = process.argv.slice(2);
const host = await createHost({ config });

const { url } = await host.listen({ port: 0, token: "package-token" });
const client = await createClient({ url: url.replace("http", "ws"), token: "package-token" });
await client.call("plugins.install", { source: "npm-pack", archivePath });
await client.close();
const { details: installed } = await host.tools.invoke("lab");

const answers = [];
for (const provider of providers) answers.push((await host.chat.send("Hello", { model: `${provider}/m1` })).text);
const { content: echoed } = await host.tools.invoke("local__echo", { text: "over stdio" });

await host.close();
console.log(JSON.stringify({ installed, echoed, answers }));
