import { useCallback, useEffect, useState } from "react";
import { createRoot } from "react-dom/client";
import { ada } from "../../loopback/cast.ts";
import type { Action, Screen } from "../session.ts";
import { Session } from "./session.ts";
import { Workspace } from "./workspace.tsx";

const STOPPED = "The playground has stopped. Start it again with npm run playground.";

function App() {
  const [person, setPerson] = useState(ada.id);
  const [screen, setScreen] = useState<Screen>();
  const [trouble, setTrouble] = useState("");

  useEffect(() => {
    const source = new EventSource(`/screen?as=${person}`);
    source.onopen = () => setTrouble("");
    source.onerror = () => setTrouble(STOPPED);
    source.onmessage = ({ data }) => setScreen(JSON.parse(data));
    return () => source.close();
  }, [person]);

  const act = useCallback(
    async (action: Action) => {
      setTrouble("");
      const response = await fetch(`/act?as=${person}`, { method: "POST", body: JSON.stringify(action) }).catch(
        () => new Response(STOPPED, { status: 503 }),
      );
      if (!response.ok) setTrouble(await response.text());
      return response.ok;
    },
    [person],
  );

  return (
    <>
      {screen?.person.id === person && (
        <Session value={{ screen, act }}>
          <Workspace switchTo={setPerson} />
        </Session>
      )}
      {trouble && (
        <output popover="manual" ref={(toast) => toast?.showPopover()}>
          {trouble}
        </output>
      )}
    </>
  );
}

createRoot(document.body.appendChild(document.createElement("div"))).render(<App />);
