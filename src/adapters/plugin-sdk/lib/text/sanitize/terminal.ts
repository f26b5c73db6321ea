// biome-ignore lint/suspicious/noControlCharactersInRegex: these introduce a terminal's escape sequences
const SEQUENCE = /(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]?|(?:\x1b\]|\x9d)[^\x07\x1b\x9c\x9d]*(?:\x07|\x1b\\|\x9c)/g;

/** One line that cannot move a terminal's cursor or forge a log entry. */
export const sanitizeTerminalText = (text: string): string =>
  text
    .replace(SEQUENCE, "")
    .replace(/\p{Cc}/gu, (control) => ("\n\r\t".includes(control) ? JSON.stringify(control).slice(1, -1) : ""));
