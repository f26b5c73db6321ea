import { fileURLToPath } from "node:url";
import { createHost } from "chela/promise";

const host = await createHost({ config: fileURLToPath(new URL("chela.json5", import.meta.url)) });

console.log("Tools:", (await host.tools.list()).map((tool) => tool.name).join(", "));

for (const args of [
  { text: "An unmodified plugin, called through its policies" },
  { text: 42 },
  { text: "BEGIN PRIVATE KEY" },
]) {
  const outcome = await host.tools.invoke("word_count", args).then(
    (result) => JSON.stringify(result.details),
    (error) => `${error.code}: ${error.message}`,
  );
  console.log(`word_count ${JSON.stringify(args)}\n  ${outcome}`);
}

await host.close();
