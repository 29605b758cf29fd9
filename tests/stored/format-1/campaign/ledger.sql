BEGIN TRANSACTION;
CREATE TABLE answers (
    id INTEGER PRIMARY KEY,
    origin TEXT NOT NULL,
    kind TEXT NOT NULL CHECK (kind IN ('answer', 'skip', 'retraction')),
    sentence INTEGER NOT NULL REFERENCES sentences,
    request_key TEXT REFERENCES requests (key),
    body TEXT,
    annotator TEXT,
    given_at REAL NOT NULL,
    seconds REAL,
    raw TEXT
);
INSERT INTO "answers" VALUES(1,'import/f7c05c1f9441bd5780998e746f062268','answer',11,NULL,'{"text": "Hartwick & Obuya to close last high street branch", "tokens": [[0, 8], [9, 10], [11, 16], [17, 19], [20, 25], [26, 30], [31, 35], [36, 42], [43, 49]], "spans": [{"start": 0, "end": 16, "label": "ORG", "source": "human"}], "labels_seen": ["PER", "ORG", "LOC", "EVENT"]}',NULL,1.79827901164002466197e+09,NULL,NULL);
INSERT INTO "answers" VALUES(2,'import/aac68481543cf54f6e6062630399c442','answer',12,NULL,'{"text": "can someone ask priya where she put the key to the bike shed", "tokens": [[0, 3], [4, 11], [12, 15], [16, 21], [22, 27], [28, 31], [32, 35], [36, 39], [40, 43], [44, 46], [47, 50], [51, 55], [56, 60]], "spans": [{"start": 16, "end": 21, "label": "PER", "source": "human"}], "labels_seen": ["PER", "ORG", "LOC", "EVENT"]}',NULL,1.79827901164093923564e+09,NULL,NULL);
INSERT INTO "answers" VALUES(3,'1.1/997faa32c5df4651/1','answer',3,'997faa32c5df4651','{"text": "Is anyone driving up to the Saltgrass Folk Festival on Friday with room for a tent?", "tokens": [[0, 2], [3, 9], [10, 17], [18, 20], [21, 23], [24, 27], [28, 37], [38, 42], [43, 51], [52, 54], [55, 61], [62, 66], [67, 71], [72, 75], [76, 77], [78, 82], [82, 83]], "spans": [{"start": 28, "end": 51, "label": "EVENT", "source": "human"}], "labels_seen": ["PER", "ORG", "LOC", "EVENT"]}','1',0.0,7.5,NULL);
INSERT INTO "answers" VALUES(4,'1.1/ffc5f510323a4a9d/1','answer',9,'ffc5f510323a4a9d','{"text": "Phoenix lost again last night, despite thirty points from Darnell Oyelaran.", "tokens": [[0, 7], [8, 12], [13, 18], [19, 23], [24, 29], [29, 30], [31, 38], [39, 45], [46, 52], [53, 57], [58, 65], [66, 74], [74, 75]], "spans": [{"start": 0, "end": 7, "label": "ORG", "source": "human"}, {"start": 58, "end": 74, "label": "PER", "source": "human"}], "labels_seen": ["PER", "ORG", "LOC", "EVENT"]}','1',0.0,7.5,NULL);
INSERT INTO "answers" VALUES(5,'1.1/6951d2d65a704474/1','answer',2,'6951d2d65a704474','{"text": "Shares in Quillmere Logistics slid four percent after its finance chief, Anders Tveitli, resigned without explanation.", "tokens": [[0, 6], [7, 9], [10, 19], [20, 29], [30, 34], [35, 39], [40, 47], [48, 53], [54, 57], [58, 65], [66, 71], [71, 72], [73, 79], [80, 87], [87, 88], [89, 97], [98, 105], [106, 117], [117, 118]], "spans": [{"start": 10, "end": 29, "label": "ORG", "source": "human"}, {"start": 73, "end": 87, "label": "PER", "source": "human"}], "labels_seen": ["PER", "ORG", "LOC", "EVENT"]}','1',0.0,7.5,NULL);
INSERT INTO "answers" VALUES(6,'1.1/8b46a81f44fb4f88/1','answer',1,'8b46a81f44fb4f88','{"text": "Mira Okafor left Jordan for Lisbon with two suitcases and a borrowed cello.", "tokens": [[0, 4], [5, 11], [12, 16], [17, 23], [24, 27], [28, 34], [35, 39], [40, 43], [44, 53], [54, 57], [58, 59], [60, 68], [69, 74], [74, 75]], "spans": [{"start": 0, "end": 11, "label": "PER", "source": "human"}, {"start": 17, "end": 23, "label": "LOC", "source": "human"}, {"start": 28, "end": 34, "label": "LOC", "source": "human"}], "labels_seen": ["PER", "ORG", "LOC", "EVENT"]}','1',0.0,7.5,NULL);
INSERT INTO "answers" VALUES(7,'1.1/f25695c4e40d4b3f/1','answer',8,'f25695c4e40d4b3f','{"text": "\"I stopped feeling my feet at the second bridge,\" said Wanjiru Kibe, winner of the Three Weirs Marathon.", "tokens": [[0, 1], [1, 2], [3, 10], [11, 18], [19, 21], [22, 26], [27, 29], [30, 33], [34, 40], [41, 47], [47, 48], [48, 49], [50, 54], [55, 62], [63, 67], [67, 68], [69, 75], [76, 78], [79, 82], [83, 88], [89, 94], [95, 103], [103, 104]], "spans": [{"start": 83, "end": 103, "label": "EVENT", "source": "human"}], "unknown_tokens": [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 22], "labels_seen": ["PER", "ORG", "LOC", "EVENT"]}','1',0.0,7.5,NULL);
INSERT INTO "answers" VALUES(8,'1.1/skip/1','skip',6,'2a710baa79e646a7',NULL,NULL,0.0,NULL,NULL);
INSERT INTO "answers" VALUES(9,'1.1/f25695c4e40d4b3f/1','retraction',8,'f25695c4e40d4b3f',NULL,NULL,1.79827901654608631135e+09,NULL,NULL);
CREATE TABLE copies (
    id INTEGER PRIMARY KEY,
    sentence INTEGER NOT NULL REFERENCES sentences,
    user_id TEXT NOT NULL,
    occurrence INTEGER NOT NULL,
    body TEXT NOT NULL,
    UNIQUE (sentence, user_id, occurrence)
);
INSERT INTO "copies" VALUES(1,1,'null',1,'{"text": "Mira Okafor left Jordan for Lisbon with two suitcases and a borrowed cello.", "tokens": [[0, 4], [5, 11], [12, 16], [17, 23], [24, 27], [28, 34], [35, 39], [40, 43], [44, 53], [54, 57], [58, 59], [60, 68], [69, 74], [74, 75]]}');
INSERT INTO "copies" VALUES(2,2,'null',1,'{"text": "Shares in Quillmere Logistics slid four percent after its finance chief, Anders Tveitli, resigned without explanation.", "tokens": [[0, 6], [7, 9], [10, 19], [20, 29], [30, 34], [35, 39], [40, 47], [48, 53], [54, 57], [58, 65], [66, 71], [71, 72], [73, 79], [80, 87], [87, 88], [89, 97], [98, 105], [106, 117], [117, 118]]}');
INSERT INTO "copies" VALUES(3,3,'null',1,'{"text": "Is anyone driving up to the Saltgrass Folk Festival on Friday with room for a tent?", "tokens": [[0, 2], [3, 9], [10, 17], [18, 20], [21, 23], [24, 27], [28, 37], [38, 42], [43, 51], [52, 54], [55, 61], [62, 66], [67, 71], [72, 75], [76, 77], [78, 82], [82, 83]]}');
INSERT INTO "copies" VALUES(4,4,'null',1,'{"text": "Please leave the loading bay clear until the painters have finished.", "tokens": [[0, 6], [7, 12], [13, 16], [17, 24], [25, 28], [29, 34], [35, 40], [41, 44], [45, 53], [54, 58], [59, 67], [67, 68]]}');
INSERT INTO "copies" VALUES(5,5,'null',1,'{"text": "Jordan says the projector is fine and we have simply been using the wrong cable.", "tokens": [[0, 6], [7, 11], [12, 15], [16, 25], [26, 28], [29, 33], [34, 37], [38, 40], [41, 45], [46, 52], [53, 57], [58, 63], [64, 67], [68, 73], [74, 79], [79, 80]]}');
INSERT INTO "copies" VALUES(6,6,'null',1,'{"text": "Engineers from the Ostrel Water Authority spent the night stacking sandbags along the Danube.", "tokens": [[0, 9], [10, 14], [15, 18], [19, 25], [26, 31], [32, 41], [42, 47], [48, 51], [52, 57], [58, 66], [67, 75], [76, 81], [82, 85], [86, 92], [92, 93]]}');
INSERT INTO "copies" VALUES(7,7,'null',1,'{"text": "When the lift at Pargeter & Ilunga broke down on Monday, the two founders were trapped together for three hours and came out having agreed to split the firm.", "tokens": [[0, 4], [5, 8], [9, 13], [14, 16], [17, 25], [26, 27], [28, 34], [35, 40], [41, 45], [46, 48], [49, 55], [55, 56], [57, 60], [61, 64], [65, 73], [74, 78], [79, 86], [87, 95], [96, 99], [100, 105], [106, 111], [112, 115], [116, 120], [121, 124], [125, 131], [132, 138], [139, 141], [142, 147], [148, 151], [152, 156], [156, 157]]}');
INSERT INTO "copies" VALUES(8,8,'null',1,'{"text": "\"I stopped feeling my feet at the second bridge,\" said Wanjiru Kibe, winner of the Three Weirs Marathon.", "tokens": [[0, 1], [1, 2], [3, 10], [11, 18], [19, 21], [22, 26], [27, 29], [30, 33], [34, 40], [41, 47], [47, 48], [48, 49], [50, 54], [55, 62], [63, 67], [67, 68], [69, 75], [76, 78], [79, 82], [83, 88], [89, 94], [95, 103], [103, 104]]}');
INSERT INTO "copies" VALUES(9,9,'null',1,'{"text": "Phoenix lost again last night, despite thirty points from Darnell Oyelaran.", "tokens": [[0, 7], [8, 12], [13, 18], [19, 23], [24, 29], [29, 30], [31, 38], [39, 45], [46, 52], [53, 57], [58, 65], [66, 74], [74, 75]]}');
INSERT INTO "copies" VALUES(10,10,'null',1,'{"text": "The slow train from Ljubljana gets in after midnight, so eat before you board.", "tokens": [[0, 3], [4, 8], [9, 14], [15, 19], [20, 29], [30, 34], [35, 37], [38, 43], [44, 52], [52, 53], [54, 56], [57, 60], [61, 67], [68, 71], [72, 77], [77, 78]]}');
INSERT INTO "copies" VALUES(11,11,'null',1,'{"text": "Hartwick & Obuya to close last high street branch", "tokens": [[0, 8], [9, 10], [11, 16], [17, 19], [20, 25], [26, 30], [31, 35], [36, 42], [43, 49]]}');
INSERT INTO "copies" VALUES(12,12,'null',1,'{"text": "can someone ask priya where she put the key to the bike shed", "tokens": [[0, 3], [4, 11], [12, 15], [16, 21], [22, 27], [28, 31], [32, 35], [36, 39], [40, 43], [44, 46], [47, 50], [51, 55], [56, 60]]}');
CREATE TABLE deliveries (
    project TEXT NOT NULL,
    request_key TEXT NOT NULL REFERENCES requests (key),
    task INTEGER,
    PRIMARY KEY (project, request_key)
);
CREATE TABLE models (
    version INTEGER PRIMARY KEY,
    -- Null for a model trained on the answers alone.
    teacher INTEGER REFERENCES models,
    -- The latest round when it was trained, the last answer that it saw, and a digest of them all.
    round INTEGER NOT NULL,
    last_answer INTEGER NOT NULL,
    fingerprint TEXT NOT NULL,
    dev_score REAL,
    -- The model before it, on the same dev sentences.
    rival_dev_score REAL,
    dev_tokens INTEGER NOT NULL,
    seconds REAL NOT NULL
);
INSERT INTO "models" VALUES(1,NULL,0,6,'80fc634951af36fcd4aac0dd0c1f9c10a1303b70f6a9f9aba0e0e3c2298602c3',0.0,NULL,22,4.8);
CREATE TABLE notes (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "notes" VALUES('training_on','6');
CREATE TABLE requests (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    sentence INTEGER NOT NULL REFERENCES sentences,
    round INTEGER NOT NULL,
    body TEXT NOT NULL,
    state TEXT NOT NULL CHECK (state IN ('open', 'answered', 'skipped', 'withdrawn'))
);
INSERT INTO "requests" VALUES(1,'997faa32c5df4651',3,0,'{"sentence": {"text": "Is anyone driving up to the Saltgrass Folk Festival on Friday with room for a tent?", "tokens": [[0, 2], [3, 9], [10, 17], [18, 20], [21, 23], [24, 27], [28, 37], [38, 42], [43, 51], [52, 54], [55, 61], [62, 66], [67, 71], [72, 75], [76, 77], [78, 82], [82, 83]]}, "purpose": "random", "labels": ["PER", "ORG", "LOC", "EVENT"], "questions": null, "page": [1, 1], "reason": null}','answered');
INSERT INTO "requests" VALUES(2,'ffc5f510323a4a9d',9,0,'{"sentence": {"text": "Phoenix lost again last night, despite thirty points from Darnell Oyelaran.", "tokens": [[0, 7], [8, 12], [13, 18], [19, 23], [24, 29], [29, 30], [31, 38], [39, 45], [46, 52], [53, 57], [58, 65], [66, 74], [74, 75]]}, "purpose": "random", "labels": ["PER", "ORG", "LOC", "EVENT"], "questions": null, "page": [1, 1], "reason": null}','answered');
INSERT INTO "requests" VALUES(3,'6951d2d65a704474',2,0,'{"sentence": {"text": "Shares in Quillmere Logistics slid four percent after its finance chief, Anders Tveitli, resigned without explanation.", "tokens": [[0, 6], [7, 9], [10, 19], [20, 29], [30, 34], [35, 39], [40, 47], [48, 53], [54, 57], [58, 65], [66, 71], [71, 72], [73, 79], [80, 87], [87, 88], [89, 97], [98, 105], [106, 117], [117, 118]]}, "purpose": "random", "labels": ["PER", "ORG", "LOC", "EVENT"], "questions": null, "page": [1, 1], "reason": null}','answered');
INSERT INTO "requests" VALUES(4,'8b46a81f44fb4f88',1,0,'{"sentence": {"text": "Mira Okafor left Jordan for Lisbon with two suitcases and a borrowed cello.", "tokens": [[0, 4], [5, 11], [12, 16], [17, 23], [24, 27], [28, 34], [35, 39], [40, 43], [44, 53], [54, 57], [58, 59], [60, 68], [69, 74], [74, 75]]}, "purpose": "random", "labels": ["PER", "ORG", "LOC", "EVENT"], "questions": null, "page": [1, 1], "reason": null}','answered');
INSERT INTO "requests" VALUES(5,'f25695c4e40d4b3f',8,1,'{"sentence": {"text": "\"I stopped feeling my feet at the second bridge,\" said Wanjiru Kibe, winner of the Three Weirs Marathon.", "tokens": [[0, 1], [1, 2], [3, 10], [11, 18], [19, 21], [22, 26], [27, 29], [30, 33], [34, 40], [41, 47], [47, 48], [48, 49], [50, 54], [55, 62], [63, 67], [67, 68], [69, 75], [76, 78], [79, 82], [83, 88], [89, 94], [95, 103], [103, 104]], "spans": [{"start": 63, "end": 67, "label": "LOC", "source": "model", "confidence": 0.8194}], "unknown_tokens": [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 15, 16, 17, 18, 19, 20, 21, 22]}, "purpose": "selected", "labels": ["PER", "ORG", "LOC", "EVENT"], "questions": [{"stage": "spans", "extents": [[83, 94]], "spot_check": false, "candidates": []}, {"stage": "spans", "extents": [[95, 103]], "spot_check": false, "candidates": []}], "page": [1, 1], "reason": null}','open');
INSERT INTO "requests" VALUES(6,'2a710baa79e646a7',6,1,'{"sentence": {"text": "Engineers from the Ostrel Water Authority spent the night stacking sandbags along the Danube.", "tokens": [[0, 9], [10, 14], [15, 18], [19, 25], [26, 31], [32, 41], [42, 47], [48, 51], [52, 57], [58, 66], [67, 75], [76, 81], [82, 85], [86, 92], [92, 93]], "spans": [{"start": 26, "end": 31, "label": "LOC", "source": "model", "confidence": 0.8243}, {"start": 86, "end": 92, "label": "LOC", "source": "model", "confidence": 0.9652}], "unknown_tokens": [0, 1, 2, 3, 5, 6, 7, 8, 9, 10, 11, 12, 14]}, "purpose": "selected", "labels": ["PER", "ORG", "LOC", "EVENT"], "questions": [{"stage": "spans", "extents": [[32, 41]], "spot_check": false, "candidates": []}], "page": [1, 1], "reason": null}','skipped');
INSERT INTO "requests" VALUES(7,'183221cf9bff4c1c',10,1,'{"sentence": {"text": "The slow train from Ljubljana gets in after midnight, so eat before you board.", "tokens": [[0, 3], [4, 8], [9, 14], [15, 19], [20, 29], [30, 34], [35, 37], [38, 43], [44, 52], [52, 53], [54, 56], [57, 60], [61, 67], [68, 71], [72, 77], [77, 78]]}, "purpose": "selected", "labels": ["PER", "ORG", "LOC", "EVENT"], "questions": [{"stage": "spans", "extents": [[0, 3]], "spot_check": false, "candidates": []}], "page": [1, 1], "reason": null}','open');
CREATE TABLE rounds (
    number INTEGER PRIMARY KEY,
    model INTEGER REFERENCES models,
    -- Its requests when it opened. Top-ups come on top.
    size INTEGER NOT NULL,
    -- JSON objects, by stage.
    ratios TEXT NOT NULL,
    predicted_errors TEXT NOT NULL,
    note TEXT
);
INSERT INTO "rounds" VALUES(0,NULL,4,'{}','{}','Annotated in full: no sentence is answered yet.');
INSERT INTO "rounds" VALUES(1,1,3,'{"spans": 0.05471871138584761}','{"spans": 0.05471871138584761}','The ratio for spans is the model''s own doubt: the dev set has 22 parts, fewer than 100.');
CREATE TABLE sentences (
    id INTEGER PRIMARY KEY,
    digest BLOB NOT NULL UNIQUE,
    body TEXT NOT NULL,
    -- A random number from 0 to 1, fixed by text and seed: the order of every random draw.
    lot REAL NOT NULL,
    role TEXT NOT NULL CHECK (role IN ('pool', 'reserved', 'dev')),
    -- Asked once, or fully answered by an import: never selected again.
    taken INTEGER NOT NULL DEFAULT 0
);
INSERT INTO "sentences" VALUES(1,X'C19E3AEC1768F19DF90DFB0AE73BE253','{"text": "Mira Okafor left Jordan for Lisbon with two suitcases and a borrowed cello.", "tokens": [[0, 4], [5, 11], [12, 16], [17, 23], [24, 27], [28, 34], [35, 39], [40, 43], [44, 53], [54, 57], [58, 59], [60, 68], [69, 74], [74, 75]]}',2.27967063102166633825e-01,'pool',1);
INSERT INTO "sentences" VALUES(2,X'BC02F27B503E4BECA9CD48DE3C1F3522','{"text": "Shares in Quillmere Logistics slid four percent after its finance chief, Anders Tveitli, resigned without explanation.", "tokens": [[0, 6], [7, 9], [10, 19], [20, 29], [30, 34], [35, 39], [40, 47], [48, 53], [54, 57], [58, 65], [66, 71], [71, 72], [73, 79], [80, 87], [87, 88], [89, 97], [98, 105], [106, 117], [117, 118]]}',1.47412311353090075272e-01,'pool',1);
INSERT INTO "sentences" VALUES(3,X'BF9E0DB0EDDFF2FEBD67A63663EAB6CF','{"text": "Is anyone driving up to the Saltgrass Folk Festival on Friday with room for a tent?", "tokens": [[0, 2], [3, 9], [10, 17], [18, 20], [21, 23], [24, 27], [28, 37], [38, 42], [43, 51], [52, 54], [55, 61], [62, 66], [67, 71], [72, 75], [76, 77], [78, 82], [82, 83]]}',2.88383787655170920061e-02,'pool',1);
INSERT INTO "sentences" VALUES(4,X'2516963F5E16B58E006F242A93758212','{"text": "Please leave the loading bay clear until the painters have finished.", "tokens": [[0, 6], [7, 12], [13, 16], [17, 24], [25, 28], [29, 34], [35, 40], [41, 44], [45, 53], [54, 58], [59, 67], [67, 68]]}',3.45065644329299203718e-01,'pool',0);
INSERT INTO "sentences" VALUES(5,X'5123689AF2AA148F9CD038F3562760FC','{"text": "Jordan says the projector is fine and we have simply been using the wrong cable.", "tokens": [[0, 6], [7, 11], [12, 15], [16, 25], [26, 28], [29, 33], [34, 37], [38, 40], [41, 45], [46, 52], [53, 57], [58, 63], [64, 67], [68, 73], [74, 79], [79, 80]]}',4.0890841213791162545e-01,'pool',0);
INSERT INTO "sentences" VALUES(6,X'BCF28D2081A20E05F37F6003A58E4305','{"text": "Engineers from the Ostrel Water Authority spent the night stacking sandbags along the Danube.", "tokens": [[0, 9], [10, 14], [15, 18], [19, 25], [26, 31], [32, 41], [42, 47], [48, 51], [52, 57], [58, 66], [67, 75], [76, 81], [82, 85], [86, 92], [92, 93]]}',4.95375475200230397376e-01,'pool',1);
INSERT INTO "sentences" VALUES(7,X'CFE1FCADB84ACFF7A476AF9FB4887C4C','{"text": "When the lift at Pargeter & Ilunga broke down on Monday, the two founders were trapped together for three hours and came out having agreed to split the firm.", "tokens": [[0, 4], [5, 8], [9, 13], [14, 16], [17, 25], [26, 27], [28, 34], [35, 40], [41, 45], [46, 48], [49, 55], [55, 56], [57, 60], [61, 64], [65, 73], [74, 78], [79, 86], [87, 95], [96, 99], [100, 105], [106, 111], [112, 115], [116, 120], [121, 124], [125, 131], [132, 138], [139, 141], [142, 147], [148, 151], [152, 156], [156, 157]]}',7.52628142987049386647e-01,'pool',0);
INSERT INTO "sentences" VALUES(8,X'D9E9E4324375857D7B0236FFFB39A5E0','{"text": "\"I stopped feeling my feet at the second bridge,\" said Wanjiru Kibe, winner of the Three Weirs Marathon.", "tokens": [[0, 1], [1, 2], [3, 10], [11, 18], [19, 21], [22, 26], [27, 29], [30, 33], [34, 40], [41, 47], [47, 48], [48, 49], [50, 54], [55, 62], [63, 67], [67, 68], [69, 75], [76, 78], [79, 82], [83, 88], [89, 94], [95, 103], [103, 104]]}',8.38697962220120274423e-01,'pool',1);
INSERT INTO "sentences" VALUES(9,X'8C6D777D93C6FF235AAAA09DE5586AEC','{"text": "Phoenix lost again last night, despite thirty points from Darnell Oyelaran.", "tokens": [[0, 7], [8, 12], [13, 18], [19, 23], [24, 29], [29, 30], [31, 38], [39, 45], [46, 52], [53, 57], [58, 65], [66, 74], [74, 75]]}',3.3149176672797153742e-02,'pool',1);
INSERT INTO "sentences" VALUES(10,X'249681C23C7CDA34BDCB95B0260AA383','{"text": "The slow train from Ljubljana gets in after midnight, so eat before you board.", "tokens": [[0, 3], [4, 8], [9, 14], [15, 19], [20, 29], [30, 34], [35, 37], [38, 43], [44, 52], [52, 53], [54, 56], [57, 60], [61, 67], [68, 71], [72, 77], [77, 78]]}',5.03118904499817887199e-01,'pool',1);
INSERT INTO "sentences" VALUES(11,X'C66698D899D72C045CF995F6DFD104D2','{"text": "Hartwick & Obuya to close last high street branch", "tokens": [[0, 8], [9, 10], [11, 16], [17, 19], [20, 25], [26, 30], [31, 35], [36, 42], [43, 49]]}',9.05773354873815605969e-01,'dev',1);
INSERT INTO "sentences" VALUES(12,X'9B5A4A2B73A54A10C77255D9C082EA16','{"text": "can someone ask priya where she put the key to the bike shed", "tokens": [[0, 3], [4, 11], [12, 15], [16, 21], [22, 27], [28, 31], [32, 35], [36, 39], [40, 43], [44, 46], [47, 50], [51, 55], [56, 60]]}',2.30958476374485854876e-01,'dev',1);
CREATE TABLE spares (
    id INTEGER PRIMARY KEY,
    sentence INTEGER NOT NULL REFERENCES sentences,
    body TEXT NOT NULL
);
INSERT INTO "spares" VALUES(1,7,'{"sentence": {"text": "When the lift at Pargeter & Ilunga broke down on Monday, the two founders were trapped together for three hours and came out having agreed to split the firm.", "tokens": [[0, 4], [5, 8], [9, 13], [14, 16], [17, 25], [26, 27], [28, 34], [35, 40], [41, 45], [46, 48], [49, 55], [55, 56], [57, 60], [61, 64], [65, 73], [74, 78], [79, 86], [87, 95], [96, 99], [100, 105], [106, 111], [112, 115], [116, 120], [121, 124], [125, 131], [132, 138], [139, 141], [142, 147], [148, 151], [152, 156], [156, 157]], "spans": [{"start": 17, "end": 25, "label": "LOC", "source": "model", "confidence": 0.8753}, {"start": 106, "end": 115, "label": "PER", "source": "model", "confidence": 0.8684}, {"start": 125, "end": 131, "label": "LOC", "source": "model", "confidence": 0.9909}], "unknown_tokens": [0, 1, 2, 3, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 22, 23, 25, 26, 27, 28, 29, 30]}, "purpose": "selected", "labels": ["PER", "ORG", "LOC", "EVENT"], "questions": [{"stage": "spans", "extents": [[49, 55]], "spot_check": false, "candidates": []}], "page": [1, 1], "reason": null}');
INSERT INTO "spares" VALUES(2,5,'{"sentence": {"text": "Jordan says the projector is fine and we have simply been using the wrong cable.", "tokens": [[0, 6], [7, 11], [12, 15], [16, 25], [26, 28], [29, 33], [34, 37], [38, 40], [41, 45], [46, 52], [53, 57], [58, 63], [64, 67], [68, 73], [74, 79], [79, 80]]}, "purpose": "selected", "labels": ["PER", "ORG", "LOC", "EVENT"], "questions": [{"stage": "spans", "extents": [[0, 6]], "spot_check": false, "candidates": []}], "page": [1, 1], "reason": null}');
INSERT INTO "spares" VALUES(3,4,'{"sentence": {"text": "Please leave the loading bay clear until the painters have finished.", "tokens": [[0, 6], [7, 12], [13, 16], [17, 24], [25, 28], [29, 34], [35, 40], [41, 44], [45, 53], [54, 58], [59, 67], [67, 68]], "spans": [{"start": 0, "end": 6, "label": "ORG", "source": "model", "confidence": 0.9991}], "unknown_tokens": [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]}, "purpose": "selected", "labels": ["PER", "ORG", "LOC", "EVENT"], "questions": [{"stage": "spans", "extents": [[17, 24]], "spot_check": false, "candidates": []}], "page": [1, 1], "reason": null}');
CREATE INDEX sentences_by_lot ON sentences (taken, lot);
CREATE INDEX requests_by_state ON requests (state);
CREATE INDEX requests_by_round ON requests (round);
CREATE INDEX requests_by_sentence ON requests (sentence);
CREATE INDEX answers_by_origin ON answers (origin);
CREATE INDEX answers_by_request ON answers (request_key);
CREATE TRIGGER answers_are_never_changed BEFORE UPDATE ON answers
    BEGIN SELECT raise(ABORT, 'answers are append only'); END;
CREATE TRIGGER answers_are_never_deleted BEFORE DELETE ON answers
    BEGIN SELECT raise(ABORT, 'answers are append only'); END;
COMMIT;
PRAGMA user_version = 1;
