/** Asks the runner, which knows each gateway process by the path of its address. */
export const ask = async (path, body = {}, signal = undefined) => {
  const response = await fetch(`${process.env.SOAK_RUNNER}/${path}`, {
    method: "POST",
    body: JSON.stringify(body),
    signal,
  });
  return response.json();
};
