import { once } from "node:events";
import { Agent, request } from "node:http";
import { text } from "node:stream/consumers";
import { idOf, toolOf, WORD } from "../hosts/plugins.mjs";

const ANSWER_LIMIT_MS = 120_000;

/** Calls one plugin's tool and route over kept-alive connections. Any answer but the right one rejects. */
export const pluginClient = ({ name, port, token }, index = 0) => {
  const options = { host: "127.0.0.1", port, agent: new Agent({ keepAlive: true }), timeout: ANSWER_LIMIT_MS };
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  const ask = async (more, body) => {
    const sent = request({ ...options, ...more }).end(body);
    sent.on("timeout", () => sent.destroy(new Error(`${name} did not answer a call in ${ANSWER_LIMIT_MS} ms.`)));
    const [response] = await once(sent, "response");
    const answer = await text(response);
    if (response.statusCode !== 200) throw new Error(`${name} answered ${response.statusCode}: ${answer}`);
    return answer;
  };
  const expect = (answer, wanted) => {
    if (answer !== wanted) throw new Error(`${name} answered ${answer}, and not ${wanted}.`);
  };
  const invoke = async (args) => {
    const body = JSON.stringify({ tool: toolOf(index), args: { text: WORD, ...args } });
    const { result } = JSON.parse(await ask({ path: "/tools/invoke", method: "POST", headers }, body));
    expect(result.content[0].text, WORD);
    return result;
  };
  return {
    call: () => invoke({}),
    visit: async () => expect(await ask({ path: `/${idOf(index)}` }), idOf(index)),
    /** A turn in the session of `user`, or without one in a new session. */
    turn: async (user) => {
      const body = JSON.stringify({ model: "openclaw", user, messages: [{ role: "user", content: "Use the tool." }] });
      const { choices } = JSON.parse(await ask({ path: "/v1/chat/completions", method: "POST", headers }, body));
      expect(choices[0].message.content, `The tool said ${WORD}.`);
    },
    /** How often each plugin's hook has run, this call included. */
    hookRuns: async () => (await invoke({ counts: true })).details,
    get: (path) => ask({ path }),
    close: () => options.agent.destroy(),
  };
};
