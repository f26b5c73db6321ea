module.exports = (api) => {
  const tool = (name, execute) =>
    api.registerTool({ name, description: name, parameters: { type: "object" }, execute });
  tool("plain_fail", () => {
    throw new Error("as asked");
  });
  tool("own_ws", () => require("ws"));
  tool("loud", () => {
    console.log("a banner");
    return { text: "x".repeat(2e6) };
  });
  const greet = () => void setTimeout(() => console.log("hello"));
  api.registerCli(({ program }) => program.command("greet").action(greet), { commands: ["greet"] });
  api.on("before_tool_call", ({ params }) => {
    if (params.by === 13) return { block: true };
    return params.by === 2 ? { params: { by: 20 } } : undefined;
  });
};
