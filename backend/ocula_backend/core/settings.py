"""Settings, from OCULA_* environment variables."""

from pathlib import Path

from platformdirs import user_data_path
from pydantic import Field, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from ocula_backend.core.errors import invalid_fields
from ocula_models.imaging.limits import MIB, FileLimits
from ocula_models.runtime.engines import EngineName


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="OCULA_", env_ignore_empty=True, hide_input_in_errors=True)

    data_dir: Path = Field(default_factory=lambda: user_data_path("ocula"))
    database_url: str | None = None
    broker_url: str | None = None
    storage_url: str | None = None
    public_url: str | None = Field(default=None, pattern=r"^https?://[^/]+/?$")
    tls_certificate: Path | None = None
    tls_key: Path | None = None
    tls_proxy: bool = False
    engine: EngineName = "auto"
    max_files: int = Field(default=200, gt=0)
    max_screening_mib: int = Field(default=1024, gt=0)
    max_file_mib: int = Field(default=FileLimits.max_bytes // MIB, gt=0)
    max_megapixels: int = Field(default=FileLimits.max_megapixels, gt=0)
    lease_seconds: float = Field(default=20, ge=1)  # every other timing of a job derives from this

    @field_validator("data_dir")
    @classmethod
    def _absolute(cls, folder: Path) -> Path:
        return folder.expanduser().resolve()

    @property
    def file_limits(self) -> FileLimits:
        return FileLimits(self.max_file_mib * MIB, self.max_megapixels, self.max_files)

    @property
    def https(self) -> bool:
        return bool(self.tls_certificate or self.tls_proxy)


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        raise invalid_fields(
            {**each, "loc": [f"OCULA_{each['loc'][0]}".upper()]} for each in error.errors()
        ) from error
