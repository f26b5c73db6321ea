/** Signs in to the server, for connection.ts and for the thread, which loads it as it stands. */

/**
 * The driver binds the channel only if the server offers to. So any other way to sign in is cut off before the driver
 * hears of it, and with it the password, and so is a server that lets the client in without proving itself.
 */
const insistOnBinding = ({ connection }) => {
  let isProven = false;
  const refuse = () => {
    connection.emit("error", new Error("no channel binding was offered"));
    connection.stream.destroy();
  };
  connection
    .on("authenticationCleartextPassword", refuse)
    .on("authenticationMD5Password", refuse)
    .on("authenticationSASL", ({ mechanisms }) => mechanisms.includes("SCRAM-SHA-256-PLUS") || refuse())
    .on("authenticationSASLFinal", () => {
      isProven = true;
    })
    .once("readyForQuery", () => isProven || refuse());
};

exports.dial = async ({ login, tls, isTlsOptional, channelBinding }, makeClient) => {
  const attempt = (ssl) => {
    const client = makeClient({ ...login, ssl, enableChannelBinding: Boolean(ssl) && channelBinding !== "disable" });
    if (channelBinding === "require") insistOnBinding(client);
    return client.connect();
  };
  try {
    await attempt(tls && { ...tls, ...(!tls.checksName && { checkServerIdentity: () => undefined }) });
  } catch (error) {
    if (!isTlsOptional || error.message !== "The server does not support SSL connections") throw error;
    await attempt(false);
  }
};
