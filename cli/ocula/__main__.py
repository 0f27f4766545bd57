from ocula.main import app

app(prog_name="ocula")
