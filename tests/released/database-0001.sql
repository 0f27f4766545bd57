BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
CREATE TABLE analyses (
	id VARCHAR(32) NOT NULL, 
	case_id VARCHAR(32) NOT NULL, 
	revision INTEGER NOT NULL, 
	bundle VARCHAR NOT NULL, 
	created_at DATETIME NOT NULL, 
	result JSON NOT NULL, 
	photographs JSON NOT NULL, 
	CONSTRAINT pk_analyses PRIMARY KEY (id), 
	CONSTRAINT fk_analyses_case_id FOREIGN KEY(case_id) REFERENCES cases (id), 
	CONSTRAINT uq_analyses_case_id_revision_bundle UNIQUE (case_id, revision, bundle)
);
INSERT INTO "analyses" VALUES('b8c7587fc7e84242b120398069dbe3dc','3d0b953f72be4269b97b23a5948386e7',1,'rop-30223f3dfc41','2027-01-02 16:16:51.870336','{"status": "assessed", "finding": "rop", "probabilities": {"normal": 0.005, "rop": 0.995}, "grades": {"severity": {"value": "severe", "probabilities": {"minor": 0.005, "severe": 0.995}}}, "measures": {"tortuosity": 1.1326}, "confidence": 0.995, "evidence": {"finding": "measured", "severity": "provisional"}, "views": 2, "decided_by": 1, "images": [{"name": "0.jpg", "used": true, "problem": null, "roi": [31, 0, 932, 720]}, {"name": "1.jpg", "used": true, "problem": null, "roi": [30, 0, 932, 720]}]}','{"2eb6fd35013740099dc97e19e4fdf91f": {"position": 0, "heat_map": "views/ba/baa3c75b0c31419a8a57a5f64e143abf/2eb6fd35013740099dc97e19e4fdf91f-b8c7587fc7e84242b120398069dbe3dc.png", "square": [30.673531273153117, -89.51990371694035, 900.8961721887149]}, "4416ab86a71b423cbf648a45dfba01b0": {"position": 1, "heat_map": "views/ba/baa3c75b0c31419a8a57a5f64e143abf/4416ab86a71b423cbf648a45dfba01b0-b8c7587fc7e84242b120398069dbe3dc.png", "square": [29.62251855202277, -90.49359337960414, 901.9239719499485]}}');
INSERT INTO "analyses" VALUES('10ccc92f20df4b2a950c5f9f41acb5a6','324ba74248514d549b67b44c2e53ef24',1,'rop-30223f3dfc41','2027-01-02 16:16:52.028180','{"status": "assessed", "finding": "normal", "probabilities": {"normal": 0.9701, "rop": 0.0299}, "grades": {}, "measures": {"tortuosity": 1.004}, "confidence": 0.9701, "evidence": {"finding": "measured"}, "views": 1, "decided_by": 0, "images": [{"name": "0.jpg", "used": true, "problem": null, "roi": [31, 0, 932, 720]}]}','{"e57b62ad352b4294a6266bc9e4ff634c": {"position": 0, "heat_map": null, "square": [30.782682204308287, -89.59409714873976, 900.9073534025056]}}');
CREATE TABLE audit (
	id INTEGER NOT NULL, 
	at DATETIME NOT NULL, 
	hospital_id VARCHAR, 
	actor VARCHAR NOT NULL, 
	action VARCHAR NOT NULL, 
	subject VARCHAR NOT NULL, 
	details JSON NOT NULL, 
	CONSTRAINT pk_audit PRIMARY KEY (id)
);
INSERT INTO "audit" VALUES(1,'2027-01-02 16:16:51.363515','72a1bbd9344a494cb68377cc28b71095','test','hospital.added','72a1bbd9344a494cb68377cc28b71095','{}');
INSERT INTO "audit" VALUES(2,'2027-01-02 16:16:51.377719','72a1bbd9344a494cb68377cc28b71095','test','token.added','583a9f89cba84f3ca09a0ab9bb3d8065','{}');
INSERT INTO "audit" VALUES(3,'2027-01-02 16:16:51.583351','72a1bbd9344a494cb68377cc28b71095','token 583a9f89cba84f3ca09a0ab9bb3d8065','patient.added','d08808db1c4f4a3e896f2a6fa975aaa6','{}');
INSERT INTO "audit" VALUES(4,'2027-01-02 16:16:51.606999','72a1bbd9344a494cb68377cc28b71095','token 583a9f89cba84f3ca09a0ab9bb3d8065','screening.received','baa3c75b0c31419a8a57a5f64e143abf','{"files": 4}');
INSERT INTO "audit" VALUES(5,'2027-01-02 16:16:51.632875','72a1bbd9344a494cb68377cc28b71095','token 583a9f89cba84f3ca09a0ab9bb3d8065','screening.viewed','baa3c75b0c31419a8a57a5f64e143abf','{}');
INSERT INTO "audit" VALUES(6,'2027-01-02 16:16:52.074189','72a1bbd9344a494cb68377cc28b71095','token 583a9f89cba84f3ca09a0ab9bb3d8065','screening.viewed','baa3c75b0c31419a8a57a5f64e143abf','{}');
INSERT INTO "audit" VALUES(7,'2027-01-02 16:16:52.097763','72a1bbd9344a494cb68377cc28b71095','test','roles.set','10a1c5e7add04816983973044ccd8388','{"roles": ["clinician"]}');
INSERT INTO "audit" VALUES(8,'2027-01-02 16:16:52.106122','72a1bbd9344a494cb68377cc28b71095','test','token.added','f8d78fff1db84d64992ab91737832d1b','{}');
INSERT INTO "audit" VALUES(9,'2027-01-02 16:16:52.150554','72a1bbd9344a494cb68377cc28b71095','clinician@north.example','report.signed','baa3c75b0c31419a8a57a5f64e143abf','{"version": 1}');
INSERT INTO "audit" VALUES(10,'2027-01-02 16:16:52.197638','72a1bbd9344a494cb68377cc28b71095','token 583a9f89cba84f3ca09a0ab9bb3d8065','screening.viewed','baa3c75b0c31419a8a57a5f64e143abf','{}');
CREATE TABLE cases (
	id VARCHAR(32) NOT NULL, 
	screening_id VARCHAR(32) NOT NULL, 
	eye VARCHAR NOT NULL, 
	revision INTEGER NOT NULL, 
	signed_diseased BOOLEAN NOT NULL, 
	CONSTRAINT pk_cases PRIMARY KEY (id), 
	CONSTRAINT fk_cases_screening_id FOREIGN KEY(screening_id) REFERENCES screenings (id), 
	CONSTRAINT uq_cases_screening_id_eye UNIQUE (screening_id, eye)
);
INSERT INTO "cases" VALUES('3d0b953f72be4269b97b23a5948386e7','baa3c75b0c31419a8a57a5f64e143abf','right',1,0);
INSERT INTO "cases" VALUES('324ba74248514d549b67b44c2e53ef24','baa3c75b0c31419a8a57a5f64e143abf','left',1,0);
CREATE TABLE credentials (
	id VARCHAR(32) NOT NULL, 
	digest VARCHAR NOT NULL, 
	purpose VARCHAR NOT NULL, 
	user_id VARCHAR(32), 
	hospital_id VARCHAR(32), 
	created_at DATETIME NOT NULL, 
	expires_at DATETIME, 
	CONSTRAINT pk_credentials PRIMARY KEY (id), 
	CONSTRAINT fk_credentials_hospital_id FOREIGN KEY(hospital_id) REFERENCES hospitals (id), 
	CONSTRAINT fk_credentials_user_id FOREIGN KEY(user_id) REFERENCES users (id), 
	CONSTRAINT uq_credentials_digest UNIQUE (digest)
);
CREATE TABLE heartbeats (
	worker VARCHAR NOT NULL, 
	alive_until DATETIME NOT NULL, 
	CONSTRAINT pk_heartbeats PRIMARY KEY (worker)
);
CREATE TABLE hospitals (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR NOT NULL, 
	name_key VARCHAR NOT NULL, 
	time_zone VARCHAR NOT NULL, 
	CONSTRAINT pk_hospitals PRIMARY KEY (id), 
	CONSTRAINT uq_hospitals_name_key UNIQUE (name_key)
);
INSERT INTO "hospitals" VALUES('72a1bbd9344a494cb68377cc28b71095','North','north','UTC');
CREATE TABLE jobs (
	id INTEGER NOT NULL, 
	kind VARCHAR NOT NULL, 
	subject VARCHAR NOT NULL, 
	"key" VARCHAR NOT NULL, 
	priority INTEGER NOT NULL, 
	run_at DATETIME NOT NULL, 
	attempts INTEGER NOT NULL, 
	lease VARCHAR, 
	CONSTRAINT pk_jobs PRIMARY KEY (id), 
	CONSTRAINT uq_jobs_key UNIQUE ("key")
);
CREATE TABLE memberships (
	user_id VARCHAR(32) NOT NULL, 
	hospital_id VARCHAR(32) NOT NULL, 
	role VARCHAR NOT NULL, 
	CONSTRAINT pk_memberships PRIMARY KEY (user_id, hospital_id, role), 
	CONSTRAINT fk_memberships_hospital_id FOREIGN KEY(hospital_id) REFERENCES hospitals (id), 
	CONSTRAINT fk_memberships_user_id FOREIGN KEY(user_id) REFERENCES users (id)
);
INSERT INTO "memberships" VALUES('10a1c5e7add04816983973044ccd8388','72a1bbd9344a494cb68377cc28b71095','clinician');
CREATE TABLE patients (
	issuer VARCHAR NOT NULL, 
	record_number VARCHAR NOT NULL, 
	record_key VARCHAR NOT NULL, 
	name VARCHAR, 
	name_key VARCHAR, 
	birth_date DATE, 
	created_at DATETIME NOT NULL, 
	id VARCHAR(32) NOT NULL, 
	hospital_id VARCHAR(32) NOT NULL, 
	CONSTRAINT pk_patients PRIMARY KEY (id), 
	CONSTRAINT fk_patients_hospital_id FOREIGN KEY(hospital_id) REFERENCES hospitals (id), 
	CONSTRAINT uq_patients_hospital_id_record_key_issuer UNIQUE (hospital_id, record_key, issuer)
);
INSERT INTO "patients" VALUES('','P-1','p-1','Invented Infant','inventedinfant','2026-12-01','2027-01-02 16:16:51.581548','d08808db1c4f4a3e896f2a6fa975aaa6','72a1bbd9344a494cb68377cc28b71095');
CREATE TABLE photographs (
	screening_id VARCHAR(32) NOT NULL, 
	position INTEGER NOT NULL, 
	name VARCHAR NOT NULL, 
	eye VARCHAR, 
	sha256 VARCHAR NOT NULL, 
	size BIGINT NOT NULL, 
	media_type VARCHAR, 
	problem VARCHAR, 
	drawn BOOLEAN NOT NULL, 
	width INTEGER, 
	height INTEGER, 
	id VARCHAR(32) NOT NULL, 
	hospital_id VARCHAR(32) NOT NULL, 
	CONSTRAINT pk_photographs PRIMARY KEY (id), 
	CONSTRAINT fk_photographs_hospital_id FOREIGN KEY(hospital_id) REFERENCES hospitals (id), 
	CONSTRAINT fk_photographs_screening_id FOREIGN KEY(screening_id) REFERENCES screenings (id)
);
INSERT INTO "photographs" VALUES('baa3c75b0c31419a8a57a5f64e143abf',0,'0.jpg','right','fce81e9743cec34efc731c83a5fccd3780d1d56f3c3f3e85c3930ff2d0c30821',72215,'image/jpeg',NULL,1,960,720,'2eb6fd35013740099dc97e19e4fdf91f','72a1bbd9344a494cb68377cc28b71095');
INSERT INTO "photographs" VALUES('baa3c75b0c31419a8a57a5f64e143abf',1,'1.jpg','right','cf9af8c2a4237c2b8359035e4f96ea177dab5cbefa12239027893a5bf263cb0e',64948,'image/jpeg',NULL,1,960,720,'4416ab86a71b423cbf648a45dfba01b0','72a1bbd9344a494cb68377cc28b71095');
INSERT INTO "photographs" VALUES('baa3c75b0c31419a8a57a5f64e143abf',2,'0.jpg','left','10757504865dfad7bc2737e02ea2538209093dc4229a203639a0ea9b56170c67',60281,'image/jpeg',NULL,1,960,720,'e57b62ad352b4294a6266bc9e4ff634c','72a1bbd9344a494cb68377cc28b71095');
INSERT INTO "photographs" VALUES('baa3c75b0c31419a8a57a5f64e143abf',3,'notes.txt',NULL,'dba36bffa5cab0f922d087a3aeb179f9d4e745df40b323e1b1471402848c8a3e',5,NULL,'The file is not a JPEG, PNG, BMP, TIFF or WebP image.',0,NULL,NULL,'23f83ef4ac924483a37409462c070697','72a1bbd9344a494cb68377cc28b71095');
CREATE TABLE readings (
	id VARCHAR(32) NOT NULL, 
	case_id VARCHAR(32) NOT NULL, 
	revision INTEGER NOT NULL, 
	user_id VARCHAR(32) NOT NULL, 
	as_expert BOOLEAN NOT NULL, 
	committed BOOLEAN NOT NULL, 
	findings JSON NOT NULL, 
	finding VARCHAR, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_readings PRIMARY KEY (id), 
	CONSTRAINT fk_readings_case_id FOREIGN KEY(case_id) REFERENCES cases (id), 
	CONSTRAINT fk_readings_user_id FOREIGN KEY(user_id) REFERENCES users (id)
);
INSERT INTO "readings" VALUES('e15663523c0e4d11bc329be3077e0bf1','3d0b953f72be4269b97b23a5948386e7',1,'10a1c5e7add04816983973044ccd8388',0,1,'{"zone": "II", "stage": "3", "plus": "plus", "extent": null, "zone_imaged": null, "treatment": null, "treated_on": null, "aggressive": false, "notch": false, "regression": false, "reactivation": false, "avascular": false, "bedside": false}','rop','2027-01-02 16:16:52.143856');
INSERT INTO "readings" VALUES('4b7c15086bc741c184b7eb124c7dd553','324ba74248514d549b67b44c2e53ef24',1,'10a1c5e7add04816983973044ccd8388',0,1,'{"zone": "II", "stage": "3", "plus": "plus", "extent": null, "zone_imaged": null, "treatment": null, "treated_on": null, "aggressive": false, "notch": false, "regression": false, "reactivation": false, "avascular": false, "bedside": false}','rop','2027-01-02 16:16:52.143868');
CREATE TABLE report_versions (
	id VARCHAR(32) NOT NULL, 
	screening_id VARCHAR(32) NOT NULL, 
	version INTEGER NOT NULL, 
	user_id VARCHAR(32) NOT NULL, 
	content JSON NOT NULL, 
	CONSTRAINT pk_report_versions PRIMARY KEY (id), 
	CONSTRAINT fk_report_versions_screening_id FOREIGN KEY(screening_id) REFERENCES screenings (id), 
	CONSTRAINT fk_report_versions_user_id FOREIGN KEY(user_id) REFERENCES users (id), 
	CONSTRAINT uq_report_versions_screening_id_version UNIQUE (screening_id, version)
);
INSERT INTO "report_versions" VALUES('22248e1f42774fde8b7d8e7ccdec639f','baa3c75b0c31419a8a57a5f64e143abf',1,'10a1c5e7add04816983973044ccd8388','{"version": 1, "signed_by": "A clinician", "signed_at": "2027-01-02T16:16:52.138011Z", "read_by_expert": false, "amendment_reason": "", "hospital": "North", "patient": {"patient_id": "P-1", "patient_name": "Invented Infant", "birth_date": "2026-12-01"}, "captured_at": "2027-01-02T16:16:51.582289Z", "eyes": {"right": {"revision": 1, "findings": {"zone": "II", "stage": "3", "plus": "plus", "extent": null, "zone_imaged": null, "treatment": null, "treated_on": null, "aggressive": false, "notch": false, "regression": false, "reactivation": false, "avascular": false, "bedside": false}, "labels": {"finding": "rop", "severity": "severe"}, "analysis_id": "b8c7587fc7e84242b120398069dbe3dc", "model": "rop-30223f3dfc41", "model_seen": false, "needed_expert": true}, "left": {"revision": 1, "findings": {"zone": "II", "stage": "3", "plus": "plus", "extent": null, "zone_imaged": null, "treatment": null, "treated_on": null, "aggressive": false, "notch": false, "regression": false, "reactivation": false, "avascular": false, "bedside": false}, "labels": {"finding": "rop", "severity": "severe"}, "analysis_id": "10ccc92f20df4b2a950c5f9f41acb5a6", "model": "rop-30223f3dfc41", "model_seen": false, "needed_expert": true}}, "next_step": {"action": "Treat", "due_on": "2027-01-04", "urgent": true, "plans": {"right": {"type": 1, "action": "Treat", "due_within_days": 2, "overdue_after_days": 3, "urgent": true, "basis": "checked"}, "left": {"type": 1, "action": "Treat", "due_within_days": 2, "overdue_after_days": 3, "urgent": true, "basis": "checked"}}, "proposed_on": "2027-01-04", "date_reason": ""}, "comment": ""}');
CREATE TABLE screenings (
	patient_id VARCHAR(32), 
	program VARCHAR NOT NULL, 
	captured_at DATETIME NOT NULL, 
	received_at DATETIME NOT NULL, 
	intake JSON NOT NULL, 
	held_reason VARCHAR, 
	idempotency_key VARCHAR, 
	fingerprint VARCHAR NOT NULL, 
	status VARCHAR NOT NULL, 
	pending BOOLEAN NOT NULL, 
	awaits_signature BOOLEAN NOT NULL, 
	awaits_expert BOOLEAN NOT NULL, 
	urgency INTEGER NOT NULL, 
	id VARCHAR(32) NOT NULL, 
	hospital_id VARCHAR(32) NOT NULL, 
	CONSTRAINT pk_screenings PRIMARY KEY (id), 
	CONSTRAINT fk_screenings_hospital_id FOREIGN KEY(hospital_id) REFERENCES hospitals (id), 
	CONSTRAINT fk_screenings_patient_id FOREIGN KEY(patient_id) REFERENCES patients (id), 
	CONSTRAINT uq_screenings_hospital_id_idempotency_key UNIQUE (hospital_id, idempotency_key)
);
INSERT INTO "screenings" VALUES('d08808db1c4f4a3e896f2a6fa975aaa6','rop','2027-01-02 16:16:51.582289','2027-01-02 16:16:51.599267','[]',NULL,NULL,'405ea9e989228ae7c4658897ef313175b21110e19f3dfe0efa30e29f96b7e2ac','final',0,0,1,2,'baa3c75b0c31419a8a57a5f64e143abf','72a1bbd9344a494cb68377cc28b71095');
CREATE TABLE users (
	id VARCHAR(32) NOT NULL, 
	email VARCHAR NOT NULL, 
	name VARCHAR NOT NULL, 
	password_hash VARCHAR, 
	operator BOOLEAN NOT NULL, 
	disabled BOOLEAN NOT NULL, 
	failed_sign_ins INTEGER NOT NULL, 
	locked_until DATETIME, 
	CONSTRAINT pk_users PRIMARY KEY (id), 
	CONSTRAINT uq_users_email UNIQUE (email)
);
INSERT INTO "users" VALUES('10a1c5e7add04816983973044ccd8388','clinician@north.example','A clinician',NULL,0,0,0,NULL);
CREATE INDEX ix_audit_hospital_id_id ON audit (hospital_id, id);
CREATE INDEX ix_audit_subject ON audit (subject);
CREATE INDEX ix_jobs_kind_run_at ON jobs (kind, run_at);
CREATE INDEX ix_jobs_subject ON jobs (subject);
CREATE INDEX ix_credentials_user_id ON credentials (user_id);
CREATE INDEX ix_patients_hospital_id_created_at ON patients (hospital_id, created_at);
CREATE INDEX ix_screenings_hospital_id_awaits_expert_urgency_received_at ON screenings (hospital_id, awaits_expert, urgency, received_at);
CREATE INDEX ix_screenings_hospital_id_awaits_signature_urgency_received_at ON screenings (hospital_id, awaits_signature, urgency, received_at);
CREATE INDEX ix_screenings_hospital_id_received_at_id ON screenings (hospital_id, received_at, id);
CREATE INDEX ix_screenings_patient_id ON screenings (patient_id);
CREATE INDEX ix_photographs_screening_id ON photographs (screening_id);
CREATE INDEX ix_photographs_sha256 ON photographs (sha256);
CREATE INDEX ix_readings_case_id ON readings (case_id);
COMMIT;
