/** The message of each case of a suite that fails, under its name. */
export const failuresOf = async (suite) => {
  const failures: Record<string, string> = {};
  for (const { name, run } of suite) await run().catch(({ message }) => Object.assign(failures, { [name]: message }));
  return failures;
};
