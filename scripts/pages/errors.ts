import { codes } from "../../src/domain/diagnostics/codes.js";
import { code, GENERATED, table } from "./markdown.js";

export const errorsPage = (): string => `${GENERATED}

# Error codes

Every error and every diagnostic has a stable \`code\`, a \`message\` and a \`fix\`. Match on the code: the wording may
change. Where there is a position, it is in \`location\` (\`file\`, \`line\`, \`column\`), and a diagnostic's message starts
with it. A diagnostic also has a \`level\` (\`error\` or \`warn\`), and the \`pluginId\` and \`registration\` that it is about.

\`chela plugins doctor\` and \`host.diagnostics()\` list a host's diagnostics. A failure that passes, such as a handler
that threw once, is only logged.

${table(
  ["Code", "Meaning", "What to do"],
  Object.entries(codes).map(([name, [meaning, remedy]]) => [code(name), meaning, remedy]),
)}
`;
