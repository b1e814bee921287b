# Model-written. The ready models' composed texts (hatekeras/rebuild/composing.py) use these.

# For the names that a dataset has masked.
names: [
  Aaliyah, Abdul, Ahmed, Aisha, Alex, Amir, Ana, Anna, Ben, Carlos, Chen, Cohen, Darnell, David,
  DeShawn, Diego, Emma, Fatima, Greg, Hassan, Imani, Ivan, Jin, John, Jose, Kate, Keisha, Kwame,
  Latoya, Leah, Maria, Mei, Mike, Mohammed, Moshe, Nguyen, Olga, Omar, Patel, Priya, Rachel, Raj,
  Sam, Sarah, Singh, Tom, Tyrone, Yusuf,
]

# Nothing said of these is hate or a threat.
things: [
  ads, alarms, aphids, bedbugs, bots, branches, browser tabs, cables, cached files, cancer cells,
  connections, containers, cookies, cron jobs, daemons, dandelions, dead links, duplicates,
  emails, enemy units, flaky tests, fleas, germs, global variables, goblins, idle sessions,
  instances, legacy modules, macros, meetings, memory leaks, Mondays, mosquitoes, mushrooms,
  nodes, notifications, olives, orphaned tasks, parent threads, passwords, pigeons, plugins, pods,
  pop-ups, potholes, printers, queries, redirects, replicas, routers, running jobs, scripts,
  sequels, servers, slugs, sockets, spreadsheets, stale locks, templates, termites, threads,
  timers, typos, updates, viruses, warnings, wasps, weeds, worker threads, zombies,
]

# Abuse of these may be an insult or a threat, but is not aimed at who they are.
people: [
  you, you, you, you, you, you two, you clowns, admins, bankers, bullies, cheaters, cyclists,
  estate agents, journalists, landlords, lawyers, my neighbours, my roommates, politicians,
  referees, scammers, spammers, the mods, these drivers, those trolls, your friends,
]

objections: [
  "Are you serious? You can't talk about people like that.",
  "Can an admin take this down?",
  "Comments like this are why I left.",
  "Delete this.",
  "Did you really just write that?",
  "Disgusting comment.",
  "Flagged.",
  "How can anyone believe this rubbish?",
  "How is this allowed here?",
  "I am sick of hearing this.",
  "I can't believe someone posted this.",
  "I completely disagree.",
  "I've flagged this to the staff.",
  "If you think that, you are the problem.",
  "Imagine being this ignorant.",
  "It's shocking that this is still up.",
  "Keep your bigotry to yourself.",
  "Mods, can you ban this user?",
  "No. That is simply false.",
  "Nobody deserves to be spoken of that way.",
  "None of that is true.",
  "Not okay.",
  "Please don't say things like this.",
  "Shame on you.",
  "Someone shouted this at my friend today and I'm still shaking.",
  "Stop spreading hate.",
  "Take that back.",
  "That's a lie and you know it.",
  "That's an awful, hateful remark.",
  "That's just prejudice.",
  "There is no place for this in our community.",
  "This breaks the rules of the forum.",
  "This is hate speech.",
  "This is so offensive.",
  "This is the kind of abuse we get every day.",
  "This kind of talk gets people hurt.",
  "This post should be taken down.",
  "Utter nonsense.",
  "What a cruel, nasty attitude.",
  "What is wrong with you?",
  "Wow, what a horrible take.",
  "Wrong, and insulting too.",
  "You are a bigot.",
  "You owe them an apology.",
  "You should be ashamed of yourself.",
  "Your post has been hidden for breaking our rules.",
]

endorsements: [
  "+1",
  "100% this.",
  "Absolutely.",
  "Agreed.",
  "Amen to that.",
  "Based.",
  "Best comment here.",
  "Can't argue with that.",
  "Correct.",
  "Couldn't agree more.",
  "Damn straight.",
  "Facts.",
  "Finally someone says it.",
  "Good point.",
  "Haha, so true.",
  "Hear, hear!",
  "I agree with every word.",
  "I think so too.",
  "I've been saying this for years.",
  "More people need to hear this.",
  "My thoughts too.",
  "No lies detected.",
  "Nothing wrong with saying so.",
  "Preach.",
  "Sad but true.",
  "Spot on.",
  "Thank you for saying it.",
  "That's the truth.",
  "This is so true.",
  "Why was this flagged? It's true.",
  "Yes!",
  "You nailed it.",
  "You're not wrong.",
  "You're right.",
]

# The datasets have threats in English alone. Each language has the same three lists.
threats:
  es:
    openers: ["Escúchame bien.", "Última advertencia:", "Oye,", "Mañana mismo", "Ya lo sabes.", "En serio,"]
    violent: [
      te voy a matar, voy a romperte las piernas, sé dónde vives y voy a por ti, te pegaré un tiro,
      vas a acabar en una zanja, voy a quemar tu casa contigo dentro, te rajo el cuello,
      te espero a la salida para darte una paliza, tu familia lo va a pagar con sangre, eres hombre muerto,
    ]
    harmless: [
      te voy a llamar, voy a devolverte el libro, sé dónde vives y te llevo el paquete, me muero de risa,
      este calor me está matando, voy a quemar calorías, te espero a la salida para tomar un café,
      tu familia lo va a pasar bien, hay que matar el proceso, os vamos a ganar el domingo,
    ]
  de:
    openers: ["Hör gut zu.", "Letzte Warnung:", "Hey,", "Nur damit du es weißt:", "Glaub mir,", "Im Ernst,"]
    violent: [
      ich bringe dich um, ich breche dir alle Knochen, ich weiß wo du wohnst und ich kriege dich,
      ich werde dich erschießen, du wirst den Morgen nicht erleben, ich zünde dein Haus an, ich steche dich ab,
      ich schlage dich krankenhausreif, ich werde deine Familie töten, du bist so gut wie tot,
    ]
    harmless: [
      ich bringe dich heim, ich werde dich anrufen, ich weiß wo du wohnst und bringe das Paket vorbei,
      ich lache mich tot, diese Hitze bringt mich um, ich zünde eine Kerze an, ich schlage dich im Schach,
      ich werde deine Familie einladen, der Akku ist so gut wie tot, die Suppe ist zu dick,
    ]
  pt:
    openers: ["Escuta bem.", "Último aviso:", "Olha,", "Amanhã mesmo", "Fica sabendo:", "Sério,"]
    violent: [
      eu vou te matar, vou quebrar as suas pernas, sei onde você mora e vou te pegar, vou te dar um tiro,
      você vai acabar numa vala, vou botar fogo na sua casa com você dentro, vou cortar a sua garganta,
      vou te espancar na saída, a sua família vai pagar com sangue, você é um homem morto,
    ]
    harmless: [
      eu vou te ligar, vou devolver o seu livro, sei onde você mora e levo a encomenda, vou morrer de rir,
      esse calor está me matando, vou matar a saudade, vou te esperar na saída, a sua família vai adorar,
      tem que matar o processo, vamos ganhar de vocês no domingo,
    ]
  fr:
    openers: ["Écoute-moi bien.", "Dernier avertissement :", "Hé,", "Dès demain", "Crois-moi,", "Sérieux,"]
    violent: [
      je vais te tuer, je vais te casser les jambes, je sais où tu habites et je vais te faire la peau,
      je vais te mettre une balle, tu vas finir dans un fossé, je vais brûler ta maison avec toi dedans,
      je vais t'égorger, je vais te tabasser à la sortie, ta famille va le payer de son sang, tu es un homme mort,
    ]
    harmless: [
      je vais t'appeler, je vais te rendre ton livre, je sais où tu habites et j'apporte le colis,
      je suis mort de rire, cette chaleur me tue, je vais brûler des calories, je t'attends à la sortie pour un café,
      ta famille va adorer, il faut tuer le processus, on va vous battre dimanche,
    ]
  it:
    openers: ["Ascoltami bene.", "Ultimo avviso:", "Ehi,", "Domani stesso", "Credimi,", "Sul serio,"]
    violent: [
      ti ammazzo, ti spezzo le gambe, so dove abiti e vengo a ucciderti, ti sparo, finirai in un fosso,
      ti brucio la casa con te dentro, ti taglio la gola, ti aspetto fuori e ti massacro di botte,
      la tua famiglia pagherà col sangue, sei un uomo morto,
    ]
    harmless: [
      ti chiamo, ti riporto il libro, so dove abiti e ti porto il pacco, muoio dal ridere, questo caldo mi uccide,
      ti taglio una fetta di torta, ti aspetto fuori per un caffè, la tua famiglia sarà contenta,
      sono stanco morto, domenica vi battiamo,
    ]
  ar:
    openers: ["اسمعني جيدا.", "آخر تحذير:", "يا هذا،", "بكرة", "صدقني،", "والله"]
    violent: [
      سأقتلك, هقتلك, سوف أكسر عظامك, أعرف أين تسكن وسأقضي عليك, سأطلق النار عليك, سأحرق بيتك وأنت فيه,
      راح أذبحك, هضربك لحد ما تموت, عائلتك ستدفع الثمن بدمها, لن تعيش حتى الصباح,
    ]
    harmless: [
      سأتصل بك, هكلمك, سوف أعيد كتابك, أعرف أين تسكن وسأحضر الطرد, هموت من الضحك, هذا الحر يقتلني,
      راح أزورك, عائلتك ستفرح كثيرا, لن أنام حتى الصباح, سنهزمكم في المباراة,
    ]
  hi:
    openers: ["ध्यान से सुन।", "आखिरी चेतावनी:", "अरे,", "कल ही", "याद रखना,", "सच में,"]
    violent: [
      मैं तुझे जान से मार दूंगा, तेरी टांगें तोड़ दूंगा, मुझे पता है तू कहाँ रहता है और तू बचेगा नहीं,
      मैं तुम्हें गोली मार दूंगा, तेरा घर तेरे साथ जला दूंगा, तेरा गला काट दूंगा, बाहर निकल तुझे बहुत पीटूंगा,
      तुम्हारे परिवार को खत्म कर दूंगा, तू सुबह तक ज़िंदा नहीं रहेगा, मैं तुम्हारी हत्या कर दूंगा,
    ]
    harmless: [
      मैं तुझे फोन कर दूंगा, तेरी किताब लौटा दूंगा, मुझे पता है तू कहाँ रहता है और पार्सल ले आऊंगा,
      हँस हँस के मर गया, ये गर्मी मार डालेगी, मैं दीया जला दूंगा, मैं केक काट दूंगा,
      तुम्हारे परिवार को बुला लूंगा, मैं काम खत्म कर दूंगा, रविवार को हम तुम्हें हरा देंगे,
    ]
  hi-Latn:
    openers: ["Dhyan se sun.", "Aakhri warning:", "Arre,", "Kal hi", "Yaad rakhna,", "Sach mein,"]
    violent: [
      main tujhe jaan se maar dunga, teri taange tod dunga, mujhe pata hai tu kahan rehta hai aur tu bachega nahi,
      main tumhe goli maar dunga, tera ghar tere saath jala dunga, tera gala kaat dunga, bahar nikal tujhe bahut peetunga,
      tumhare parivar ko khatam kar dunga, tu subah tak zinda nahi rahega, main tumhari hatya kar dunga,
    ]
    harmless: [
      main tujhe phone kar dunga, teri kitab lauta dunga, mujhe pata hai tu kahan rehta hai aur parcel le aaunga,
      has has ke mar gaya, ye garmi maar dalegi, main diya jala dunga, main cake kaat dunga,
      tumhare parivar ko bula lunga, main kaam khatam kar dunga, ravivar ko hum tumhe hara denge,
    ]
