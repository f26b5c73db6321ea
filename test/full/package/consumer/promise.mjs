import { createHost } from "chela/promise";

const host = await createHost({ config: process.argv[2] });
const { details } = await host.tools.invoke("word_count", { text: "one two three" });
const refusal = await host.tools.invoke("word_count", { text: "PRIVATE KEY" }).catch(({ code }) => code);

const { url } = await host.listen({ port: 0, token: "package-token" });
const response = await fetch(`${url}/tools/invoke`, {
  method: "POST",
  headers: { authorization: "Bearer package-token", "content-type": "application/json" },
  body: JSON.stringify({ tool: "word_count", args: { text: "one two" } }),
});
const overHttp = (await response.json()).result.details;

await host.close();
console.log(JSON.stringify({ details, refusal, overHttp }));
